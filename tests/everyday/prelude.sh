# Read before each task's setup and script. GRANTSCOPE names the program, and is empty in the unconfined pass.
set -euo pipefail

# With these, the same commits have the same names.
export GIT_AUTHOR_DATE='2020-01-01T00:00:00Z' GIT_COMMITTER_DATE='2020-01-01T00:00:00Z'

# run [OPTION... --] COMMAND...
run() {
    local options=(--env GIT_AUTHOR_DATE --env GIT_COMMITTER_DATE)
    if [[ $1 == --* ]]; then
        while [[ $1 != -- ]]; do options+=("$1") && shift; done
        shift
    fi
    if [[ -n $GRANTSCOPE ]]; then "$GRANTSCOPE" run "${options[@]}" -- "$@"; else "$@"; fi
}

# Puts in force what the last run wrote to files that run later.
accept() {
    [[ -z $GRANTSCOPE ]] || "$GRANTSCOPE" runs accept --yes >&2
}

# As run, for a command that needs a change of policy. It must fail, and then pass once just what Grantscope has
# printed is done.
run_as_advised() {
    local flags
    [[ -n $GRANTSCOPE ]] || { "$@"; return; }
    if run -- "$@" >/dev/null 2>"$SCRATCH/summary"; then
        echo "it needs no advice" >&2
        return 1
    fi
    cat "$SCRATCH/summary" >&2
    eval "$(sed -n 's/^grantscope: first: //p' "$SCRATCH/summary")"
    flags=$(sed -n 's/^grantscope: run again with: //p' "$SCRATCH/summary")
    eval "run $flags" -- '"$@"'
}

# Serves a directory on the loopback as $SERVER until the setup ends, so that caches fill as they really do.
serve() {
    local port
    exec {listing}< <(exec python3 -u -m http.server 0 --bind 127.0.0.1 --directory "$1" 2>/dev/null)
    server_id=$!
    trap 'kill $server_id' EXIT
    read -r -u "$listing" _ _ _ _ _ port _
    SERVER=http://127.0.0.1:$port
}

# put FILE TEXT, where TEXT may have \n
put() {
    mkdir -p "$(dirname "$1")"
    rm -f "$1"
    printf '%b\n' "$2" >"$1"
}

put_program() {
    put "$@"
    chmod +x "$1"
}

# A repository with one commit, in the current directory or the one named.
new_repository() {
    git init -q "${1:-.}"
    put "${1:-.}/README" first
    git -C "${1:-.}" add -A
    git -C "${1:-.}" commit -qm first
}

# ~/packages/NAME.tgz: a Node.js package with a module and a program of that name.
new_tarball() {
    put "$SCRATCH/package/package.json" "{\"name\": \"$1\", \"version\": \"1.0.0\", \"bin\": {\"$1\": \"cli.js\"}}"
    put "$SCRATCH/package/index.js" "module.exports = '$1 is loaded';"
    put_program "$SCRATCH/package/cli.js" "#!/usr/bin/env node\nconsole.log(require('./index.js'));"
    mkdir -p ~/packages
    tar -C "$SCRATCH" -czf ~/packages/"$1".tgz package
}

# $WHEEL, in the index ~/packages: the Python package `greeter`, with the program `greet`.
WHEEL=~/packages/greeter/greeter-1.0-py3-none-any.whl
new_wheel() {
    local about=$SCRATCH/wheel/greeter-1.0.dist-info
    put "$SCRATCH/wheel/greeter.py" "def main():\n    print('greetings')"
    put "$about/METADATA" "Metadata-Version: 2.1\nName: greeter\nVersion: 1.0"
    put "$about/WHEEL" "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
    put "$about/entry_points.txt" "[console_scripts]\ngreet = greeter:main"
    (cd "$SCRATCH/wheel" && printf '%s,,\n' greeter.py greeter-1.0.dist-info/{METADATA,WHEEL,entry_points.txt,RECORD} >"$about/RECORD")
    mkdir -p "$(dirname "$WHEEL")"
    (cd "$SCRATCH/wheel" && python3 -m zipfile -c "$WHEEL" ./*)
}

# with_own_etc SCRIPT: runs it in a private mount namespace, where /run is empty and /etc is a copy of its public part.
with_own_etc() {
    rm -rf "$SCRATCH/etc"
    (cd / && find etc ! -perm -o=r -prune -o -print0 | tar --null --no-recursion -T - -c) | tar -x -C "$SCRATCH"
    export -f run put
    unshare --map-root-user --mount bash -ec 'mount --bind "$SCRATCH/etc" /etc; mount -t tmpfs none /run; eval "$0"' "$1"
}

# with_own_dev SCRIPT: runs it in a private mount namespace, where /dev/dri/renderD128 is a stand-in that gives zeros.
with_own_dev() {
    export -f run run_as_advised
    unshare --map-root-user --mount bash -ec 'new=$(mktemp -d -p "$SCRATCH"); mount -t tmpfs -o mode=755 none $new; mkdir $new/{dri,pts,shm}
        for name in null zero full random urandom tty fuse; do touch $new/$name; mount --bind /dev/$name $new/$name; done
        touch $new/dri/renderD128; mount --bind /dev/zero $new/dri/renderD128; mount --rbind $new /dev; eval "$0"' "$1"
}
