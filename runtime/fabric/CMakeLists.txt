find_library(AECUTE_BOOST_CONTEXT boost_context REQUIRED)

aecute_runtime(aecute_fabric aecute_core ${AECUTE_BOOST_CONTEXT})
# A hand-written program links this library alone, and the simulator writes its trace through the core.
target_sources(aecute_fabric PRIVATE $<TARGET_OBJECTS:aecute_core>)
