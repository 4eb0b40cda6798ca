- name: pipes-and-statuses
  script: |
    printf 'b\na\n' | run sort | tr a-z A-Z
    run sh -c 'exit 3' || echo "status $?"
    run sh -c 'echo out > /dev/stdout; echo error > /dev/stderr' 2>&1 | cat
    echo in | run cat /dev/stdin
- name: redirection-to-files
  script: |
    echo first > log; run sh -c 'echo second; echo third >&2' >> log 2>&1
    run wc -l < log
- name: process-substitution-inside
  script: run bash -c 'diff <(echo a) <(echo a) && cat <<< here'
- name: process-substitution-outside
  script: run cat <(echo hi)
- name: extra-descriptor
  script: run sh -c 'echo hi >&3' 3> file; cat file
  explains: 'grantscope: .*--keep-fd 3'
  exits: 2
  leaves: ['file']
- name: temporary-files
  script: run sh -ec 'file=$(mktemp); echo a > $file; mv $file kept; mkfifo $file; echo b > $file & cat $file; rm $file'
- name: var-tmp
  script: run sh -ec 'file=$(mktemp -p /var/tmp); echo a > $file; cat $file; rm $file'
- name: archives-and-links
  setup: put tree/a a; ln -s a tree/link; ln tree/a tree/hard; chmod 750 tree/a
  script: run sh -ec 'mkdir out; tar -czf - tree | tar -C out -xzf -; cp -a tree copy; find out copy | sort'
- name: server-on-the-loopback
  needs: [python3]
  setup: |
    put serve.py 'import socket\nserver = socket.create_server(("127.0.0.1", 0))
    socket.create_connection(("localhost", server.getsockname()[1])).send(b"hello")\nprint(server.accept()[0].recv(9))'
  script: run python3 serve.py
- name: who-and-where
  script: run sh -ec 'id -un; id -gn; echo ~; pwd; nproc; date +%Z; locale charmap'
- name: user-known-only-to-nss
  needs: [unshare, /var/lib/extrausers]
  script: |
    with_own_etc 'mount -t tmpfs none /var/lib/extrausers; put /var/lib/extrausers/passwd "remote:x:1500:1500::$HOME:/bin/sh"
      put /etc/nsswitch.conf "passwd: files extrausers"; unshare --map-user=1500 --map-group=1500 bash -c "run id -un"'
- name: resolver-settings-in-run
  needs: [unshare]
  script: |
    with_own_etc 'put /run/systemd/resolve/stub-resolv.conf "search example.invalid"
      ln -sf ../run/systemd/resolve/stub-resolv.conf /etc/resolv.conf; run cat /etc/resolv.conf'
- name: nested-sandbox
  needs: [bwrap]
  script: run bwrap --unshare-user --dev-bind / / echo inside
  explains: 'grantscope: .*nested namespaces are off'
  exits: 1
- name: zsh-script
  needs: [zsh]
  setup: put a.zsh 'for name in *.zsh(.); print ${name:r:u}; cat =(echo made)'
  script: run zsh a.zsh
- name: fish-script
  needs: [fish]
  setup: put a.fish 'for name in *.fish; string upper $name; end; cat (echo made | psub)'
  script: run fish a.fish
- name: screen
  needs: [screen]
  # Not as root, for whom screen insists on giving its terminal to a group that no run has.
  script: |
    export SCREENDIR=$SCRATCH/screens SHELL=/bin/sh
    unshare --map-user=65534 --map-group=65534 bash -c "$(declare -f run); run screen -Dm sh -c 'echo inside > made'"
    cat made
- name: tmux
  needs: [tmux]
  script: |
    run sh -ec 'tmux -S "$(mktemp -u)" new-session -d "echo inside > made; tmux wait-for -S done" \; wait-for done'
    cat made
- name: vim-edits-and-saves
  needs: [vim]
  setup: put note 'old text'
  script: run vim -es -c 'set backup' -c '%s/old/new/' -c wq note </dev/null; cat note
- name: vim-as-gits-editor
  needs: [vim, git]
  setup: new_repository; git config --global core.editor "vim -es -c 'normal iWritten' -c wq"
  script: run git commit -q --allow-empty </dev/null; git log -1 --format=%s
- name: sed-and-patch-in-place
  needs: [patch]
  setup: put note 'a\nb'; put change '--- note\n+++ note\n@@ -1,2 +1,2 @@\n-a\n+c\n b'
  script: run sh -ec 'patch -s < change; sed -i.old s/b/d/ note'; cat note
- name: login-shell
  setup: put ~/.profile 'true'
  script: run bash -lc 'echo ready'
- name: limits-and-mask
  script: umask 027; ulimit -Sn 512; run bash -c 'umask; ulimit -Sn; touch made'
- name: jobs-locks-and-signals
  script: |
    run bash -ec 'sleep 60 & kill $!; wait $! || echo $?; timeout 0.1 sleep 60 || echo $?; flock lock echo held; yes | head -n 1'
- name: temporary-directory-in-home
  setup: mkdir ~/tmp
  script: export TMPDIR=~/tmp; run sh -ec 'file=$(mktemp); echo a > $file; cat $file; rm $file'
- name: pseudo-terminal
  needs: [script]
  script: run script -qec 'test -t 0 && echo terminal' /dev/null
- name: disk-and-system-facts
  script: run sh -ec 'df --output=fstype . | tail -n 1; uname -n; getconf PAGESIZE; grep -c ^MemTotal /proc/meminfo'
- name: empty-the-workspace
  setup: put a/b c; put .hidden d
  script: run find . -mindepth 1 -delete; echo done
- name: workspace-behind-a-link
  setup: ln -s project ~/shortcut; put file a
  script: cd ~/shortcut; run cat file ~/shortcut/file
