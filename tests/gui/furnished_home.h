#pragma once

#include "tests/support/synthetic_home.h"

namespace grantscope::test {

/// Thirty applications' settings, some toolchains and documents, and dummy secrets in the usual places.
inline void furnishLikeADeveloper(const SyntheticHome& home) {
    for (const std::string application :
         {"alacritty",   "btop",   "chromium", "Code",    "composer",  "discord", "fish",  "gh",
          "GIMP",        "git",    "go",       "htop",    "JetBrains", "k9s",     "kitty", "lazygit",
          "libreoffice", "mpv",    "NuGet",    "nvim",    "obsidian",  "pip",     "pnpm",  "pulse",
          "ruff",        "Signal", "Slack",    "spotify", "uv",        "zed"})
        home.write("~/.config/" + application + "/preferences");
    const auto fill = [&home](const std::string& folder, int files) {
        for (int file = 0; file < files; ++file)
            home.write(folder + '/' + std::to_string(file));
    };
    fill("~/Documents", 40);
    fill("~/.m2/repository", 25);
    fill("~/.cargo/registry", 60);
    fill("~/.cargo/bin", 12);
    fill("~/.cache/pip", 30);
    fill("~/.cache/mozilla", 90);
    fill("~/.local/bin", 4);
    fill("~/.local/share/Trash", 30);
    fill("src", 18);
    home.write("~/.ssh/id_ed25519", "-----BEGIN OPENSSH PRIVATE KEY-----\ndummy\n");
    home.write("~/.aws/credentials", "aws_secret_access_key = dummy\n");
    home.write("~/.config/gh/hosts.yml", "oauth_token: dummy\n");
    home.write("~/.config/Slack/Cookies");
    home.write("~/.config/uv/uv.toml", "native-tls = true\n");
    home.write("~/.yarnrc.yml", "nodeLinker: pnp\nnpmAuthToken: dummy\n");
    home.write("~/.m2/settings.xml",
               "<settings>\n<server>\n<password>dummy</password>\n</server>\n</settings>\n");
    home.write("~/.config/acme/settings.json", R"({"apiKey": "dummy"})");
    home.write(".env", "PORT=8080\nDB_PASSWORD=dummy\n");
}

/// The same, with settings for srt, Codex and Claude Code that each leave some secrets open.
inline void setUpAgents(const SyntheticHome& home) {
    furnishLikeADeveloper(home);
    home.write("~/.srt-settings.json", "{\n"
                                       "  \"network\": {\"allowedDomains\": [], \"deniedDomains\": []},\n"
                                       "  \"filesystem\": {\n"
                                       "    \"denyRead\": [\"~/.ssh\"],\n"
                                       "    \"allowWrite\": [\".\"],\n"
                                       "    \"denyWrite\": []\n"
                                       "  }\n"
                                       "}");
    home.write("~/.codex/config.toml", "# mine\nsandbox_mode = \"workspace-write\"\n");
    home.write("~/.claude/settings.json",
               "{\n"
               "  \"sandbox\": {\"enabled\": true, \"allowUnsandboxedCommands\": false},\n"
               "  \"permissions\": {\"deny\": [\"Read(~/.ssh/**)\", \"Read(~/.aws/**)\"]}\n"
               "}");
}

} // namespace grantscope::test
