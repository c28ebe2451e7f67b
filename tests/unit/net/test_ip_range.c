#include <stdio.h>

#include "base/macros.h"
#include "net/ip_range.h"
#include "support/assert_slice.h"
#include "support/property.h"

static bool holds(const char *cidr, const char *text)
{
    struct ip_range range;
    struct in6_addr address;
    assert_true(ip_range_parse(slice_of(cidr), &range));
    assert_true(ip_parse(strchr(text, ':') ? AF_INET6 : AF_INET, slice_of(text), &address));
    return ip_range_holds(&range, &address);
}

TEST(refuses_what_is_not_a_range)
{
    static const char *const texts[] = {
        "",          "/",           "/8",          "10.0.0.0",     "10.0.0.0/", "10.0.0.0/33",
        "10.0.0/8",  "10.0.0.0/-1", "10.0.0.0/+8", "10.0.0.0/8/8", "::/129",    "[::1]/128",
        "::1%lo/64", "localhost/8", " 10.0.0.0/8",
    };
    struct ip_range range;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (ip_range_parse(slice_of(texts[i]), &range))
            fail_msg("\"%s\" was taken", texts[i]);
    }
    assert_false(ip_range_parse(SLICE("10.0.0.0\0.1/8"), &range));
}

TEST(either_spelling_of_an_ipv4_address_is_the_same)
{
    assert_true(holds("10.0.0.0/8", "::ffff:10.1.2.3"));
    assert_true(holds("::ffff:10.0.0.0/104", "10.1.2.3"));
    assert_true(holds("0.0.0.0/0", "192.0.2.1"));
    assert_false(holds("0.0.0.0/0", "2001:db8::1"));
    assert_true(holds("::/0", "2001:db8::1"));
}

PROPERTY(holds_an_address_unless_it_differs_within_the_prefix)
{
    unsigned bits = (unsigned)prng_below(prng, 129);
    unsigned flipped = (unsigned)prng_below(prng, 128);
    char text[64];
    struct ip_range range;
    (void)snprintf(text, sizeof text, "%x::%x/%u", (unsigned)prng_below(prng, 65536),
                   (unsigned)prng_below(prng, 65536), bits);
    assert_true(ip_range_parse(slice_of(text), &range));
    struct in6_addr address = range.base;
    address.s6_addr[flipped / 8] ^= (uint8_t)(0x80 >> flipped % 8);
    assert_int_equal(ip_range_holds(&range, &address), flipped >= bits);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_what_is_not_a_range),
        cmocka_unit_test(either_spelling_of_an_ipv4_address_is_the_same),
        PROPERTY_TEST(holds_an_address_unless_it_differs_within_the_prefix, 2000),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
