find_library(AECUTE_BOOST_CONTEXT boost_context REQUIRED)

aecute_runtime(aecute_fabric aecute_core ${AECUTE_BOOST_CONTEXT})
