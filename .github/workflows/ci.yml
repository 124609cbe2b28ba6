name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install what the checkout and .ci/run start with
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git python3-pip
          git config --global --add safe.directory '*'
      - uses: actions/checkout@v4
        with:
          # The checks of the packages clone this checkout.
          fetch-depth: 0
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the CUDA toolkit
        run: |
          micromamba create --yes --quiet --prefix /opt/cuda --override-channels --channel conda-forge \
            cuda-version=13.0 cuda-nvcc-impl cuda-driver-dev libcublas-dev libcusolver-dev
          echo /opt/cuda/bin >>"$GITHUB_PATH"
      - run: .ci/run

  wheel:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq ccache
      - run: .ci/run wheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: build-ci/wheel/cuda/*.whl
          if-no-files-found: error
