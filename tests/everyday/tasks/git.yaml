- name: commit
  needs: [git]
  setup: new_repository
  script: |
    run sh -ec 'echo second >> README; git commit -qam second; git tag v1'
    git log --format='%s %an %D'
- name: init
  needs: [git]
  script: |
    run sh -ec 'git init -q; echo a > a; git add a; git commit -qm first'
    git log --format=%s
- name: merge-rebase-stash
  needs: [git]
  setup: new_repository
  script: |
    run sh -ec 'git switch -qc topic; echo a > a; git add a; git commit -qm a
      git switch -q main; echo b > b; git add b; git commit -qm b
      git rebase -q main topic; echo c >> b; git stash -q; git switch -q main; git merge -q topic; git stash pop -q'
    git log --format=%s; git status --short
- name: from-a-subdirectory
  needs: [git]
  setup: put sub/file a; new_repository
  script: |
    cd sub
    run sh -ec 'echo b >> file; git commit -qam second; git status --short; git log --format=%s'
- name: hooks
  needs: [git]
  setup: |
    new_repository
    put_program .git/hooks/pre-commit '#!/bin/sh\necho checked > checked'
  script: run git commit -q --allow-empty -m second; cat checked
- name: global-hooks
  needs: [git]
  setup: |
    new_repository
    put_program ~/hooks/commit-msg '#!/bin/sh\necho Reviewed >> "$1"'
    git config --global core.hooksPath '~/hooks'
  script: run git commit -q --allow-empty -m second; git log -1 --format=%B
- name: gc
  needs: [git]
  setup: new_repository
  script: run git gc -q; git count-objects -v | grep -v size; git fsck
  ignore: ['\.git/objects/(pack|info)/.*']
- name: automatic-gc
  needs: [git]
  setup: |
    new_repository
    git config gc.autoPackLimit 1
    for number in 1 2 3; do git -c gc.auto=0 commit -q --allow-empty -m $number; git repack -q; done
  script: |
    # It waits inside the run, whose end would stop a collection that is still in the background.
    run bash -ec 'git commit -q --allow-empty -m last
      until [[ $(ls .git/objects/pack/*.pack | wc -l) == 1 && ! -e .git/gc.pid && ! -e .git/gc.log.lock ]]; do sleep 0.05; done'
    ls .git/objects/pack/*.pack | wc -l
  ignore: ['\.git/objects/(pack|info)/.*']
- name: worktree-inside
  needs: [git]
  setup: new_repository
  script: |
    run git worktree add -q inner
    run sh -ec 'cd inner; echo b > b; git add b; git commit -qm inner'
    git log --format=%s inner --
- name: worktree-removed
  needs: [git]
  setup: new_repository; git worktree add -q inner
  script: run git worktree remove inner; git worktree list | wc -l
- name: worktree-as-workspace
  needs: [git]
  setup: new_repository ~/main; cd ~/main; git worktree add -q ~/project
  script: |
    run sh -ec 'echo b > b; git add b; git commit -qm linked'
    git -C ~/main log --format=%s project
- name: submodule
  needs: [git]
  setup: |
    new_repository ~/library; new_repository
    git -c protocol.file.allow=always submodule -q add ~/library library; git commit -qm submodule
  script: |
    run sh -ec 'cd library; echo b > b; git add b; git commit -qm inner; cd ..; git commit -qam outer'
    git log --format=%s; git -C library log --format=%s
- name: clone-inside
  needs: [git]
  setup: new_repository origin
  script: run sh -ec 'git clone -q origin copy; cd copy; git commit -q --allow-empty -m second; git log --format=%s'
- name: shared-clone
  needs: [git]
  setup: new_repository ~/origin; git clone -q --shared ~/origin .
  script: run_as_advised git log -p --format=%s
- name: reference-clone
  needs: [git]
  setup: new_repository ~/origin; git clone -q --reference ~/origin file://$HOME/origin .
  script: run_as_advised git show --stat --format=%s
- name: global-config-variable
  needs: [git]
  setup: new_repository; put ~/dotfiles/git '[user]\nname = Other\nemail = other@example.invalid'
  script: |
    export GIT_CONFIG_GLOBAL=~/dotfiles/git
    run git commit -q --allow-empty -m second; git log -1 --format=%an
- name: commit-template
  needs: [git]
  setup: new_repository; put ~/template 'From the template'; git config --global commit.template '~/template'
  script: run git -c core.editor='sed -i 1s/$/!/' commit -q --allow-empty; git log -1 --format=%s
- name: optional-excludes-file
  # Git before 2.52 takes the prefix for part of the name, so ask for the file as a newer one would.
  needs: [git]
  setup: put ~/ignored '*.log'; git config --global core.excludesFile ':(optional)~/ignored'
  script: run sh -c 'cat ~/ignored'
- name: conditional-include
  needs: [git]
  setup: |
    new_repository; put ~/work/git '[user]\nname = At Work'
    git config --global 'includeIf.gitdir:~/project/.path' '~/work/git'
  script: run git config user.name
- name: system-config-include
  needs: [git, unshare]
  setup: put ~/company/git '[alias]\nhello = version'
  script: |
    with_own_etc 'put /etc/gitconfig "[include]\npath = $HOME/company/git"; run git config alias.hello'
- name: attributes-and-ignore-in-config-home
  needs: [git]
  setup: new_repository; put ~/.config/git/ignore '*.log'; put ~/.config/git/attributes '*.txt text'; touch a.log b.txt
  script: run sh -ec 'git status --short; git check-attr text b.txt'
- name: switch-to-a-remote-branch
  needs: [git]
  setup: new_repository ~/origin; git -C ~/origin branch topic; git clone -q ~/origin .
  script: run git switch -q topic
  explains: &config-is-protected 'grantscope: .*\.git/config is protected'
  leaves: ['\.git/config']
- name: tracked-file-is-denied
  needs: [git]
  setup: put .env KEY=1; new_repository; touch -d '1 minute ago' .env
  script: run --deny .env -- git commit -qa --allow-empty -m second
  explains: 'grantscope: .*Git tracks'
  exits: 128
  leaves: ['\.git/(COMMIT_EDITMSG|logs/HEAD|(logs/)?refs/heads/main|objects/.*)']
- name: clean-everything
  needs: [git]
  setup: new_repository; put junk/file a
  script: |
    run git clean -qxfd; run git stash -qa; git status --short --branch
  differs: git stash --all takes the run's cache too.
- name: rename-and-delete-branches
  needs: [git]
  setup: new_repository; git branch old; git branch spare
  script: run sh -ec 'git branch -m old new; git branch -qd spare'; git branch
- name: add-a-remote
  needs: [git]
  setup: new_repository
  script: run git remote add origin ../elsewhere; git remote
  explains: *config-is-protected
  exits: 128
  leaves: ['\.git/config']
- name: sparse-checkout
  needs: [git]
  setup: put a/file a; put b/file b; new_repository
  script: run git sparse-checkout set a; ls
  explains: *config-is-protected
  exits: 1
  leaves: ['\.git/(config|config\.worktree|info/sparse-checkout)', 'b(/file)?']
- name: submodule-update
  needs: [git]
  setup: |
    new_repository ~/library; new_repository
    git -c protocol.file.allow=always submodule -q add ~/library library; git commit -qm submodule; rm library/README
  script: run git submodule -q update --force; cat library/README
- name: pull-from-a-local-remote
  needs: [git]
  setup: new_repository ~/origin; git clone -q ~/origin .; git -C ~/origin commit -q --allow-empty -m second
  script: run_as_advised git pull -q; git log --format=%s
- name: bisect
  needs: [git]
  setup: new_repository; for number in 1 2 3 4; do touch $number; git add -A; git commit -qm $number; done
  script: run sh -ec 'git bisect start HEAD HEAD~4; git bisect run test ! -e 3; git bisect reset' 2>&1 | grep 'first bad'
- name: separate-git-directory
  needs: [git]
  setup: git init -q --separate-git-dir ~/project.git; new_repository
  script: run_as_advised git commit -q --allow-empty -m second; git log --format=%s
- name: settings-linked-from-dotfiles
  needs: [git]
  setup: new_repository; mkdir ~/dotfiles; mv ~/.gitconfig ~/dotfiles/git; ln -s dotfiles/git ~/.gitconfig
  script: run git commit -q --allow-empty -m second; git log -1 --format=%an
- name: init-from-a-template
  needs: [git]
  setup: put ~/template/info/exclude '*.log'; git config --global init.templateDir '~/template'
  script: run git init -q inner; cat inner/.git/info/exclude
- name: hooks-kept-in-the-project
  needs: [git]
  setup: put_program .hooks/pre-commit '#!/bin/sh\necho checked'; new_repository; git config core.hooksPath .hooks
  script: run git commit -q --allow-empty -m second 2>&1
- name: gc-beside-a-worktree-outside
  needs: [git]
  setup: new_repository; git worktree add -q ~/other
  script: run git gc -q; git worktree list | wc -l; git -C ~/other fsck
  ignore: ['\.git/objects/(pack|info)/.*']
- name: checkout-with-files-that-run-later
  needs: [git]
  setup: |
    put .vscode/tasks.json 1; put .envrc 1; new_repository
    git switch -qc topic; put .vscode/tasks.json 2; put .husky/pre-commit true; git rm -q .envrc; git add -A; git commit -qm topic
    git switch -q main
  script: run git switch -q topic; accept; git status --short
- name: clean-an-editors-directory
  needs: [git]
  setup: new_repository; put .idea/workspace.xml a
  script: run git clean -qxfd; accept
  differs: The directory is under a layer, and a mount point cannot be removed.
