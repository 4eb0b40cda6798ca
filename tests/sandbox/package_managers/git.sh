settings=~/.gitconfig trusts=

publish() {
    git init -q word
    cd word
    echo content >file
    git add file
    git -c user.name=A -c user.email=a@example.test commit -qm First
    git update-server-info
}

configure() {
    printf '[user]\nname = A\nemail = a@example.test\n[url "https://builder:%s@%s/"]\ninsteadOf = local:\n' \
        "$PASSWORD" "$REGISTRY" >"$settings"
    git config --global http.sslCAInfo "$CA"
}

fetch() {
    if [ -z "$1" ]; then
        rm -rf copy
        GIT_TERMINAL_PROMPT=0 git clone -q local:word/.git copy
    fi
    git -C copy commit -q --allow-empty -m Next
    cat copy/file
}
