%YAML 1.2
---
version: 1 # a comment
toolchains:
- &kit
  name: !!str "k\x69t"
  description: >-
    Folded
    text
  project: {any: &markers ['kit.lock'], none: *markers}
  ? sandbox
  : {programs: [kit]}
  tools: [{name: one, description: One, commands: [&run {argv: [kit]}]}]
- <<: *kit
  name: other
  tools: [{name: two, description: Two, commands: [*run]}]
...
