<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.grantscope.Grantscope</id>
  <name>Grantscope</name>
  <summary>See what a sandbox lets developer tools read, and why</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Grantscope is a policy inspector for operators who let coding agents and CI run developer tools in a sandbox.
      Review what a preset admits, preview and add grants, edit toolchain specifications, diff census reports, and
      run a tool confined while each refused read appears as it happens.
    </p>
  </description>
  <launchable type="desktop-id">grantscope.desktop</launchable>
  <provides>
    <binary>grantscope</binary>
    <binary>grantscope-gui</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.2.0" date="2026-12-31"/>
  </releases>
</component>
