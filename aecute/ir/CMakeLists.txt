aecute_layer(aecute_ir PkgConfig::GLIB m)
