pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC leat_library PkgConfig::CMOCKA)

add_custom_target(test_programs)
function(add_test_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE test_support)
    add_dependencies(test_programs ${name})
endfunction()

# First, so that the longest test starts first. It has one thread, so TSan could only slow it down.
file(GLOB simulation_sources CONFIGURE_DEPENDS sim/*.c)
if(NOT LEAT_SANITIZE STREQUAL "thread")
    add_test_program(simulation ${simulation_sources})
    foreach(first_seed 1 51 101 151) # In parts, for the cores to share.
        add_test(NAME simulation_${first_seed} COMMAND simulation)
        set_tests_properties(simulation_${first_seed} PROPERTIES ENVIRONMENT
                             "LEAT_SIM_FIRST_SEED=${first_seed};LEAT_SIM_SEEDS=50")
    endforeach()

    file(GLOB queue_simulation_sources CONFIGURE_DEPENDS sim/queues/*.c)
    add_test_program(queue_simulation ${queue_simulation_sources} sim/machine.c sim/seeds.c)
    add_test(NAME queue_simulation COMMAND queue_simulation)
    set_tests_properties(queue_simulation PROPERTIES ENVIRONMENT LEAT_SIM_SEEDS=100)

    file(GLOB_RECURSE cluster_simulation_sources CONFIGURE_DEPENDS sim/cluster/*.c)
    add_test_program(cluster_simulation ${cluster_simulation_sources} sim/machine.c sim/seeds.c)
    # See sim/cluster/sockets/stand_in.h.
    set(stand_ins socket setsockopt bind listen getsockname getpeername accept4 recv send sendmsg
        shutdown close uv_now uv_poll_init_socket uv_poll_start uv_poll_stop uv_idle_init
        uv_idle_start uv_idle_stop uv_timer_init uv_timer_start uv_is_active uv_close)
    list(TRANSFORM stand_ins PREPEND "LINKER:--wrap=")
    target_link_options(cluster_simulation PRIVATE ${stand_ins})
    add_test(NAME cluster_simulation COMMAND cluster_simulation)
    set_tests_properties(cluster_simulation PROPERTIES ENVIRONMENT LEAT_SIM_SEEDS=5)
    add_test(NAME mixed_simulation COMMAND cluster_simulation everything_is_mixed)
    set_tests_properties(mixed_simulation PROPERTIES ENVIRONMENT LEAT_SIM_SEEDS=48)
endif()

# unit/base/test_buffer.c becomes the program and test base_test_buffer.
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit
     unit/test_*.c)
foreach(source ${unit_tests})
    string(REGEX REPLACE "\\.c$" "" name ${source})
    string(REPLACE "/" "_" name ${name})
    add_test_program(${name} unit/${source})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# It needs a suite from outside the tree, so `make conformance` runs it, and ctest does not.
add_executable(json_schema_suite EXCLUDE_FROM_ALL conformance/json_schema.c)
target_link_libraries(json_schema_suite PRIVATE leat_library)

# It takes gigabytes, so `make limits` runs it.
add_executable(channel_limits EXCLUDE_FROM_ALL limits/channel_limits.c)
target_link_libraries(channel_limits PRIVATE test_support)
