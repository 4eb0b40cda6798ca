. ./python_index.sh
settings=~/.config/pip/pip.conf

configure() {
    mkdir -p ~/.config/pip ~/.cache/pip
    printf '[global]\nindex-url = https://builder:%s@%s/simple\nretries = 0\n' "$PASSWORD" "$REGISTRY" >"$settings"
}

fetch() {
    rm -rf lib
    /usr/bin/python3 -m pip install -q --disable-pip-version-check --no-input --no-compile --cert registry.crt \
        --target lib word
    cat lib/word.py
}
