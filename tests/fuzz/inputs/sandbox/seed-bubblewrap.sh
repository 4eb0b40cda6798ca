#!/bin/sh
set -eu
work=~/project
exec bwrap --ro-bind /usr /usr --symlink usr/bin /bin --dev /dev --proc /proc --tmpfs "$HOME" \
  --bind "${work}" '/the work' --ro-bind /dev/null "/the work/.env" ${TZ+--setenv TZ "$TZ"} \
  --overlay-src . --tmp-overlay "$(printf '/o\033')" --dir "${UNSET:-$HOME/d}" --remount-ro ~ --unshare-all -- "$@"
