. ./node_registry.sh
settings=~/project/.npmrc cache=~/.cache/yarn

fetch() {
    rm -rf node_modules
    yarnpkg install --non-interactive --registry "https://$REGISTRY/" ${1:+--offline} >&2
    cat node_modules/word/file
}
