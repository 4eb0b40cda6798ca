. ./node_registry.sh
settings=~/project/.npmrc cache=~/.npm

fetch() {
    rm -rf node_modules
    npm install --no-audit --no-fund ${1:+--offline} >&2
    cat node_modules/word/file
}
