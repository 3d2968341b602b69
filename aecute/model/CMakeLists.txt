aecute_layer(aecute_model aecute_passes PkgConfig::ISL)
