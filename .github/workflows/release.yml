name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runners, since a binary needs a glibc as new as the one that built it.
          - { platform: linux-x86_64, runner: ubuntu-22.04 }
          - { platform: linux-aarch64, runner: ubuntu-22.04-arm }
          - { platform: linux-x86_64-musl, runner: ubuntu-24.04, musl: true }
          - { platform: linux-aarch64-musl, runner: ubuntu-24.04-arm, musl: true }
          - { platform: macos-x86_64, runner: macos-15-intel }
          - { platform: macos-aarch64, runner: macos-15 }
          - { platform: windows-x86_64, runner: windows-2022 }
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: grep -x "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - if: ${{ !matrix.musl }}
        uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
      - name: Build
        if: ${{ !matrix.musl }}
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable xtask dist
      # Not a job's container: on ARM, actions do not run in Alpine.
      - name: Build in Alpine
        if: matrix.musl
        run: |
          docker run --rm --volume "$PWD:/testsift" --workdir /testsift \
            --env JAVA_HOME=/usr/lib/jvm/java-17-openjdk rust:alpine \
            sh -c 'apk add build-base maven openjdk17-jdk && cargo xtask dist'
      - name: Use the archive and the repository
        if: matrix.platform == 'linux-x86_64'
        run: |
          cargo +stable xtask dist check archive
          cargo +stable xtask dist check repository
      - name: Check that this is the platform
        run: ls target/dist/testsift-*-${{ matrix.platform }}.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/dist

  gather:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: parts
      - name: Join the repositories
        run: |
          mkdir release
          for part in parts/*; do cp -R "$part/." release; done
          cd release
          tar czf testsift-repository.tar.gz repository
          rm -r repository
          sha256sum -- *.tar.gz > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." release/*
