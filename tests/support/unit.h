/* unit.h: cmocka, after the headers that it needs first. */
#ifndef LEAT_TESTS_UNIT_H
#define LEAT_TESTS_UNIT_H
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Declares a test that needs no fixture. */
#define TEST(name) static void name(void **state __attribute__((unused)))
#endif
