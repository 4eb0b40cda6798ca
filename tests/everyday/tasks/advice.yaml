# Each needs a change of policy, and passes with just the advice that its failure prints.
- name: settings-in-several-files
  setup: put ~/.config/acme/main.conf a; put ~/.config/acme/more/extra.conf b
  script: run_as_advised sh -ec 'cat ~/.config/acme/main.conf; cat ~/.config/acme/more/extra.conf'
- name: a-tools-first-run
  script: run_as_advised sh -ec 'mkdir -p ~/.acme/state; echo 1 > ~/.acme/state/runs; cat ~/.acme/state/runs'
- name: a-cache-on-a-fresh-home
  script: run_as_advised sh -ec 'mkdir -p ~/.cache/acme/objects; echo 1 > ~/.cache/acme/objects/a; ls ~/.cache/acme'
- name: a-kit-with-programs-and-libraries
  setup: put_program ~/kits/acme/bin/acme '#!/bin/sh\ncat ~/kits/acme/lib/word'; put ~/kits/acme/lib/word hello
  script: run_as_advised ~/kits/acme/bin/acme
- name: a-new-file-in-a-tools-directory
  setup: mkdir -p ~/.local/state/acme
  script: run_as_advised sh -ec 'echo 1 > ~/.local/state/acme/log; cat ~/.local/state/acme/log'
- name: a-write-to-a-readable-place
  setup: put ~/.config/pip/pip.conf '[global]'
  needs: [/usr/bin/pip3]
  script: run_as_advised /usr/bin/pip3 config -q set global.timeout 7; cat ~/.config/pip/pip.conf
- name: a-variable-that-names-a-file
  setup: put ~/settings/acme.toml a
  script: export ACME_CONFIG=~/settings/acme.toml; run_as_advised sh -ec 'cat "${ACME_CONFIG:?}"'
- name: a-file-in-the-machines-tmp
  script: input=$(mktemp -p /tmp); trap 'rm $input' EXIT; echo a > $input; run_as_advised cat $input
- name: a-server-of-the-machines
  needs: [curl, python3]
  setup: put ~/site/page hello
  script: serve ~/site; run_as_advised curl -sSf http://localhost:${SERVER##*:}/page
- name: a-servers-socket
  needs: [socat]
  script: |
    place=$(mktemp -d -p /tmp); socat UNIX-LISTEN:$place/db.sock SYSTEM:'echo hello' & trap 'rm -r $place' EXIT
    until [[ -S $place/db.sock ]]; do sleep 0.01; done
    run_as_advised socat -u UNIX-CONNECT:$place/db.sock -
- name: a-commit-signed-with-ssh
  needs: [git, ssh-agent]
  setup: |
    new_repository; mkdir -m 700 ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519
    git config --global gpg.format ssh; git config --global user.signingkey ~/.ssh/id_ed25519.pub; git config commit.gpgsign true
  script: |
    eval "$(ssh-agent -s)" >/dev/null; trap 'kill $SSH_AGENT_PID' EXIT; ssh-add -q ~/.ssh/id_ed25519
    run_as_advised git commit -q --allow-empty -m signed; git cat-file commit HEAD | grep -c 'BEGIN SSH SIGNATURE'
- name: a-public-file-beside-keys
  needs: [ssh-keygen]
  setup: mkdir -m 700 ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519
  script: run_as_advised cat ~/.ssh/id_ed25519.pub
- name: a-device
  needs: [unshare]
  script: with_own_dev 'run_as_advised od -N 2 /dev/dri/renderD128'
- name: a-descriptor
  script: |
    flag=$({ run sh -c 'echo hi >&3' 2>&1 3> /dev/null || true; } | { grep -o -- '--keep-fd [0-9]*' || true; })
    run $flag ${flag:+--} sh -c 'echo hi >&3' 3> file; cat file
- name: pnpm-in-a-package-of-several
  needs: [pnpm, git]
  setup: |
    put pnpm-workspace.yaml 'packages: [inner, other]'; put package.json '{}'; put ~/.config/pnpm/rc 'update-notifier=false'
    put inner/package.json '{"name":"inner","dependencies":{"other":"workspace:*"}}'
    put other/package.json '{"name":"other","version":"1.0.0"}'; put other/index.js 'module.exports = 7'; new_repository
  script: cd inner; run_as_advised pnpm install -s --offline; node -p "require('other')"
  ignore: ['node_modules/\.(modules\.yaml|pnpm-workspace-state.*)']
- name: npm-in-a-package-of-several
  needs: [npm, git]
  setup: |
    put package.json '{"name":"project","workspaces":["inner"]}'; put inner/package.json '{"name":"inner","version":"1.0.0"}'
    new_repository
  script: cd inner; run_as_advised npm install --offline --no-audit --no-fund >/dev/null; ls ../node_modules
- name: git-from-a-subdirectory-changes-the-top
  needs: [git]
  setup: put sub/file a; new_repository; echo changed > README
  script: cd sub; run_as_advised git checkout -q ../README; cat ../README
