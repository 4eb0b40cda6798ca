- name: npm-run
  needs: [npm]
  setup: |
    put package.json '{"scripts": {"build": "node build.js"}}'
    put build.js "require('fs').writeFileSync('built', 'yes'); console.log('done')"
    put ~/.npmrc 'fund=false'
  script: run npm run -s build
- name: npm-install-tarball
  needs: [npm]
  setup: new_tarball left; cp ~/packages/left.tgz .; put package.json '{"name":"project"}'
  script: |
    run npm install -s --offline ./left.tgz
    run npx --offline left
- name: npm-ci-from-a-warm-cache
  needs: [npm, python3]
  setup: |
    new_tarball left; serve ~/packages; put package.json '{"name":"project"}'
    npm install -s --no-audit --no-update-notifier $SERVER/left.tgz
  script: run npm ci -s --offline; node -p "require('left')"
- name: npm-pack
  needs: [npm]
  setup: put package.json '{"name":"project","version":"1.0.0"}'; put index.js ''
  script: run npm pack -s --offline
- name: npm-global-in-local
  needs: [npm]
  setup: new_tarball left; npm install -s -g --offline --prefix ~/.local ~/packages/left.tgz
  script: PATH=~/.local/bin:$PATH; run left
- name: npm-global-in-its-own-prefix
  needs: [npm]
  setup: new_tarball left; npm install -s -g --offline --prefix ~/.npm-global ~/packages/left.tgz
  script: PATH=~/.npm-global/bin:$PATH; run left
- name: corepack-from-a-warm-cache
  # The package manager is a stand-in; finding it again is the point. It comes in an archive as `corepack pack`
  # makes them, because Debian's Corepack downloads only over HTTPS.
  needs: [corepack]
  setup: |
    put "$SCRATCH/pnpm/9.0.0/bin/pnpm.cjs" "console.log('the cached pnpm')"
    put "$SCRATCH/pnpm/9.0.0/.corepack" '{"bin":{"pnpm":"bin/pnpm.cjs"},"hash":"sha512.00"}'
    tar -C "$SCRATCH" -czf "$SCRATCH/corepack.tgz" pnpm/9.0.0
    put package.json '{"packageManager":"pnpm@9.0.0"}'
    COREPACK_ENABLE_NETWORK=0 corepack install --global "$SCRATCH/corepack.tgz"
  script: run env COREPACK_ENABLE_NETWORK=0 corepack pnpm
- name: browser-in-a-granted-cache
  # This is where Playwright looks.
  needs: [node]
  setup: |
    put_program ~/.cache/ms-playwright/chromium-1/chrome '#!/bin/sh\necho the browser'
    put launch.js "const cache = process.env.XDG_CACHE_HOME || process.env.HOME + '/.cache';
      require('child_process').execFileSync(cache + '/ms-playwright/chromium-1/chrome', {stdio: 'inherit'})"
  script: run_as_advised node launch.js
- name: pnpm-up-to-date
  needs: [pnpm, python3]
  setup: &pnpm |
    new_tarball left; serve ~/packages; put package.json '{"name":"project","scripts":{"start":"left"}}'
    put ~/.config/pnpm/rc 'update-notifier=false'; pnpm add -s $SERVER/left.tgz
  script: |
    export CI=true
    run pnpm install -s --offline --frozen-lockfile; run pnpm -s start
  ignore: &pnpm-state ['node_modules/\.(modules\.yaml|pnpm-workspace-state.*)']
- name: pnpm-from-a-warm-store
  needs: [pnpm, python3]
  setup: *pnpm
  script: |
    rm -r node_modules
    run pnpm install -s --offline --frozen-lockfile
    CI=true pnpm install -s --offline --frozen-lockfile; pnpm -s start
  ignore: *pnpm-state
- name: yarn-run
  needs: [yarnpkg]
  setup: put package.json '{"license":"MIT","scripts":{"build":"echo yes > built"}}'; put ~/.npmrc 'fund=false'
  script: run yarnpkg -s --offline build; cat built
- name: yarn-from-a-warm-cache
  needs: [yarnpkg, python3]
  setup: |
    new_tarball left; serve ~/packages; put package.json '{"license":"MIT"}'
    export XDG_CACHE_HOME=~/.cache # root's Yarn would otherwise cache in /usr/local
    put ~/.yarnrc 'disable-self-update-check true'; yarnpkg -s add $SERVER/left.tgz; rm -r node_modules
  script: export XDG_CACHE_HOME=~/.cache; run yarnpkg -s install --offline --frozen-lockfile; node -p "require('left')"
- name: npm-workspaces-and-tests
  needs: [npm]
  setup: |
    put package.json '{"name":"project","workspaces":["inner"],"scripts":{"test":"node test.js"}}'
    put inner/package.json '{"name":"inner","version":"1.0.0"}'; put inner/index.js 'module.exports = 7'
    put test.js "console.log(require('inner'), require('os').userInfo().username)"
  script: run sh -ec 'npm install -s --offline; npm test -s'
- name: npx-from-a-warm-cache
  needs: [npm]
  setup: new_tarball left; cp ~/packages/left.tgz .; npx --offline --yes --package ./left.tgz left
  script: run npx --offline --yes --package ./left.tgz left
- name: pnpm-global-tool
  needs: [pnpm]
  setup: |
    export PNPM_HOME=~/.local/share/pnpm; PATH=$PNPM_HOME:$PATH
    new_tarball left; put ~/.config/pnpm/rc 'update-notifier=false'; pnpm add -s -g --offline ~/packages/left.tgz
  script: PATH=~/.local/share/pnpm:$PATH; run left
- name: pnpm-add-a-tarball
  needs: [pnpm]
  setup: new_tarball left; cp ~/packages/left.tgz .; put package.json '{"name":"project"}'; put ~/.config/pnpm/rc 'update-notifier=false'
  script: run pnpm add -s --offline ./left.tgz; node -p "require('left')"
  ignore: *pnpm-state
