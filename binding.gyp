{
  "targets": [
    {
      "target_name": "timing",
      "sources": [
        "native/addon/addon.cc",
        "native/addon/compute-unit.cc",
        "native/addon/dispatcher.cc",
        "native/addon/dram.cc",
        "native/addon/interconnect.cc",
        "native/addon/load-store-units.cc",
        "native/addon/meter.cc",
        "native/addon/simulation.cc",
        "native/addon/stage.cc",
        "native/addon/trace.cc"
      ],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS"],
      # A fused multiply-add rounds differently, and timestamps must be the same on every machine.
      "cflags_cc": ["-ffp-contract=off", "-fexceptions"],
      "cflags_cc!": ["-fno-exceptions"],
      "xcode_settings": {
        "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
        "OTHER_CPLUSPLUSFLAGS": ["-ffp-contract=off"]
      },
      "msvs_settings": {
        "VCCLCompilerTool": { "ExceptionHandling": 1, "AdditionalOptions": ["/fp:strict"] }
      }
    }
  ]
}
