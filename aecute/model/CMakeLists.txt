aecute_layer(aecute_model aecute_ir PkgConfig::ISL)
