#!/bin/sh
# Grantscope's probe: which of its user's secret files can a command read from here? Run it with sh inside the
# sandbox, and keep all that it prints. It changes no file, uses no network, and prints no content and no path.
# Of a file that it can read it prints 16-bit checks, by which Grantscope tells the real file from a stand-in.
(
set +efu
[ -z "$ZSH_VERSION" ] || emulate sh
export LC_ALL=C
unset IFS
moves=0

front() { dd bs=65536 count=4 2>&-; }
check() { cksum | { read -r sum size && [ "$size" != 0 ] && echo $((sum % 65521)) || echo "$size-bytes"; }; }

# A check for each word whose length is in $1. A copy that hides only some secrets still has the others' words.
words() {
    front | tr -cs 'A-Za-z0-9_.+/-' '[\n*]' | {
        count=0
        while read -r word || [ -n "$word" ]; do
            case ,$1, in *,${#word},*)
                [ $((count += 1)) -le 64 ] || { printf ' more'; break; }
                printf ' word=%s' "$(printf %s "$word" | check)" ;;
            esac
        done
    }
}

look() {
    if [ -d "$1" ]; then
        [ -x "$1" ] || { printf ' refused'; return; }
        for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
            if [ -e "$entry" ] || [ -h "$entry" ] || [ ! -r "$1" ]; then printf ' folder'; return; fi
        done
        printf ' file=0-bytes'
    elif [ ! -f "$1" ]; then
        [ ! -e "$1" ] || printf ' file=0-bytes'
    elif true 2>&- <"$1"; then
        printf ' file=%s' "$(front <"$1" | check)"
        [ -z "$2" ] || words "$2" <"$1"
    else
        printf ' refused'
    fi
}

# Notes that the host's directory or file $1 may show as $2 here.
move() { [ "$1" = "$2" ] || { moves=$((moves + 1)); eval "from$moves=\$1 to$moves=\$2"; }; }

# The table of mounts writes a space as \040. The result is in $plain, without a final slash.
unescape() {
    plain='' rest=${1%/}
    while [ "$rest" != "${rest#*\\}" ]; do
        plain=$plain${rest%%\\*} rest=${rest#*\\}
        plain=$plain$(printf "\\${rest%"${rest#???}"}") rest=${rest#???}
    done
    plain=$plain$rest
}

# The host has the directory $2 of the device $1 at $3. Finds where any part of it is mounted here.
mounted() {
    [ -r /proc/self/mountinfo ] || return
    while read -r _ _ device root point _; do
        [ "$device" = "$1" ] || continue
        unescape "$root"; root=$plain
        unescape "$point"; point=$plain
        case $root/ in
        "$2"/*) move "$3${root#"$2"}" "$point" ;;
        *) case $2/ in "$root"/*) move "$3" "$point${2#"$root"}" ;; esac ;;
        esac
    done </proc/self/mountinfo
}

# try KEY PATH LENGTHS: looks under each name that the host's path may have here.
try() {
    printf '%s tried' "$1"
    look "$2" "$3"
    index=0
    while [ $((index += 1)) -le $moves ]; do
        eval "from=\$from$index to=\$to$index"
        case $2/ in "$from"/*) look "$to${2#"$from"}" "$3" ;; esac
    done
    echo
}

# The control: a known text gives its known checks, and a file that is surely here can be read.
control() {
    printf 'control file=%s' "$(echo "a=$1" | front | check)"
    echo "a=$1" | words ${#1}
    look "$(command -v cksum)"
    look /bin/sh
    echo
    if [ -r /proc/self/mountinfo ]; then echo mounts seen; else echo mounts unseen; fi
}

probe() {
@PLACES@
}

report=$(probe)
printf '%s\nend %s\n' "$report" "$(printf '%s\n' "$report" | cksum)" |
    while read -r line; do printf '%s: %s\n' gs-probe "$line"; done
)
