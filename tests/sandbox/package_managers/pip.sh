. ./python_index.sh
settings=~/.config/pip/pip.conf trusts=

configure() {
    mkdir -p ~/.config/pip ~/.cache/pip
    printf '[global]\nindex-url = https://builder:%s@%s/simple\nretries = 0\ncert = %s\n' \
        "$PASSWORD" "$REGISTRY" "$CA" >"$settings"
}

fetch() {
    rm -rf lib
    /usr/bin/python3 -m pip install -q --disable-pip-version-check --no-input --no-compile --target lib word
    cat lib/word.py
}
