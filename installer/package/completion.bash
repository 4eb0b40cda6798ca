# Bash completion for grantscope. The program itself knows its commands and options.
_grantscope() {
    local IFS=$'\n'
    COMPREPLY=($("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _grantscope grantscope
