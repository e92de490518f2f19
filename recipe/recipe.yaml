# `./dev package` builds this. The versions follow environment.yml.
package:
  name: qloom
  version: 0.1.0

source:
  path: ..

build:
  number: 0
  script:
    - plotly_js=$(find "$BUILD_PREFIX/lib" -path '*/plotly/package_data/plotly.min.js')
    - cmake -S . -B package-build -G Ninja ${CMAKE_ARGS} -DQLOOM_BUILD_TESTS=OFF -DQLOOM_PLOTLY_JS="$plotly_js"
    - cmake --build package-build --parallel "$CPU_COUNT"
    - cmake --install package-build --prefix "$PREFIX"

requirements:
  build:
    - gxx_linux-64 15.*
    - cmake 4.*
    - ninja
    - pkg-config
    - plotly 7.1.*
  host:
    - libboost-devel 1.91.*
    - yaml-cpp 0.8.*
    - fmt 12.1.*
    - nlohmann_json 3.12.*
    - fast_float 8.*
    - xxhash 0.8.*
    - zlib 1.3.*
    - libarchive 3.*
    - libutf8proc 2.*
    - indicators 2.3.*
    - libtorch 2.10.* cpu_mkl*
    - eigen 5.*
    - libhwy 1.4.*
    - onnxruntime-cpp 1.24.* *cpu*
    - spot 2.16.*
    - pugixml 1.*
    - coin-or-cbc ==2.10.13
    - highs 1.15.*
  run:
    - libtorch 2.10.* cpu_mkl*
    - coin-or-cbc ==2.10.13
    - spot 2.16.*
    # For `qloom plugin build`.
    - gxx 15.*
    - cmake 4.*
    - ninja
    - zlib

tests:
  - script:
      - if ldd "$PREFIX"/lib/qloom/plugins/*.so | grep "not found"; then exit 1; fi
      - qloom run stabilization/example1
      - qloom plugin new exploration trial-plugin
      - qloom plugin build trial-plugin
      - qloom plugin check trial-plugin

about:
  summary: Reinforcement-learning experiments from YAML, checked against the exact answer
