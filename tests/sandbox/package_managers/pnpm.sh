. ./node_registry.sh
settings=~/.config/pnpm/rc cache=~/.local/share/pnpm/store

fetch() {
    rm -rf node_modules
    pnpm install ${1:+--offline} >&2
    cat node_modules/word/file
}
