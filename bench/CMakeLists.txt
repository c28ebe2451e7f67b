file(GLOB load_sources CONFIGURE_DEPENDS load/*.c)
add_executable(leat-load ${load_sources})
add_executable(leat-reference reference/main.c load/http_frame.c)

foreach(program leat-load leat-reference)
    target_include_directories(${program} PRIVATE .)
    target_link_libraries(${program} PRIVATE leat_library)
endforeach()
