#compdef grantscope
# The program itself knows its commands and options.
local -a offers
offers=(${(f)"$($words[1] --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (($#offers)); then
    compadd -- $offers
else
    _files
fi
