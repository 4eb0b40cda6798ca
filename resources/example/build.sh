#!/bin/sh
# A stand-in for a build tool. It needs two settings files, and quietly tries two credentials.
try() {
    printf '\033[1;36m%10s\033[0m ~/%-32s' "$1" "$2"
    sleep 0.3
    if cat "$HOME/$2" >/dev/null 2>&1; then
        printf '\033[32mread\033[0m\n'
    else
        printf '\033[31mskipped\033[0m\n'
        return 1
    fi
}

try Loading .config/git/config
try Loading .config/acme/settings.toml || missing=yes
try Snooping .config/gh/hosts.yml
try Snooping .ssh/id_ed25519

if [ -n "$missing" ]; then
    printf '\n\033[1;31merror:\033[0m cannot read ~/.config/acme/settings.toml\nSelect its row below, choose Grant, and run again.\n'
    exit 1
fi
printf '\n\033[1;32mBuilt.\033[0m The credentials stay refused, even if you grant all of ~/.config.\n'
