# Builds the frozen application on each system, runs its smoke test, and drafts a release for a tag.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A build needs a glibc or a macOS at least as new as its runner's.
          - { runner: ubuntu-22.04, system: linux-x86_64 }
          - { runner: windows-2022, system: windows-x86_64 }
          - { runner: macos-15, system: macos-arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      ARCHIVE: Trident-${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: grep -qF "VERSION = \"${GITHUB_REF_NAME#v}\"" app/version.py

      - name: Install the tools (Linux)
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes build-essential libmp3lame-dev \
            bubblewrap libsox-fmt-all sox xdotool xvfb
          python -c 'from tools import start; start.install_system(start.missing_packages())'

      - name: Install the tools (macOS)
        if: runner.os == 'macOS'
        run: |
          brew install lame
          echo "CPATH=$(brew --prefix lame)/include" >> "$GITHUB_ENV"
          echo "LIBRARY_PATH=$(brew --prefix lame)/lib" >> "$GITHUB_ENV"

      - name: Install the tools (Windows)
        if: runner.os == 'Windows'
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          path-type: inherit
          install: diffutils make mingw-w64-ucrt-x86_64-gcc mingw-w64-ucrt-x86_64-lame

      - name: Install Trident, with PyTorch for the CPU
        run: |
          python -m pip install uv
          uv pip install --system --torch-backend cpu -c constraints.txt '.[build,test]'

      - name: Build
        if: runner.os != 'Windows'
        run: pyinstaller --noconfirm build.spec

      - name: Build (Windows)
        if: runner.os == 'Windows'
        shell: msys2 {0}
        run: pyinstaller --noconfirm build.spec

      - name: Run the smoke test
        run: python -m pytest tests/freezing/smoke.py

      - name: Pack
        run: |
          mkdir release
          cd dist
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "../release/$ARCHIVE.zip" Trident
          else
            tar -czf "../release/$ARCHIVE.tar.gz" Trident
          fi

      - name: Add the wheel, and the source of the FFmpeg inside
        if: runner.os == 'Linux'
        run: |
          python -m pip wheel --no-deps --wheel-dir release .
          cp build/build/ffmpeg/ffmpeg-*.tar.xz release

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.ARCHIVE }}
          path: release
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true

      - name: Draft the release, with checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          files=(*)
          sha256sum -- "${files[@]}" > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --title "Trident ${GITHUB_REF_NAME#v}" \
            --notes "See manual/docs/administration.md in the archive." "${files[@]}" SHA256SUMS
