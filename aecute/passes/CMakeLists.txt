aecute_layer(aecute_passes aecute_ir)
