/* stand_in.h: the linker sends the program's calls of these names, which tests/CMakeLists.txt
 * lists, to sim_NAME. Libraries keep the real ones. */
#ifndef LEAT_TESTS_CLUSTER_SOCKETS_STAND_IN_H
#define LEAT_TESTS_CLUSTER_SOCKETS_STAND_IN_H

#define STAND_IN_FOR(name)                                                                         \
    __attribute__((used)) __typeof__(name) sim_##name __asm__("__wrap_" #name)
#endif
