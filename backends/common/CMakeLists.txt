aecute_layer(aecute_backend aecute_plan m)
