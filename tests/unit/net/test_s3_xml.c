#include "net/s3_xml.h"
#include "support/assert_slice.h"
#include "support/damage.h"
#include "support/property.h"

#define LAST_PAGE "<IsTruncated>false</IsTruncated>"
#define PAGE_BEFORE(token)                                                                         \
    "<IsTruncated>true</IsTruncated><NextContinuationToken>" token "</NextContinuationToken>"
#define KEY(name) "<Contents><Key>" name "</Key><Size>1</Size></Contents>"

static struct buffer page_of(const char *content)
{
    struct buffer xml = {0};
    buffer_printf(&xml,
                  "<?xml version=\"1.0\"?><ListBucketResult xmlns=\"x\"><Prefix>p/</Prefix>%s"
                  "</ListBucketResult>",
                  content);
    return xml;
}

static bool read_page(const char *content, struct object_listing *listing)
{
    struct buffer xml = page_of(content);
    bool ok = s3_xml_listing(buffer_slice(&xml), SLICE("p/"), listing);
    buffer_free(&xml);
    return ok;
}

static void free_listing(struct object_listing *listing)
{
    buffer_free(&listing->names);
    buffer_free(&listing->token);
}

static void put_entry(struct prng *prng, struct buffer *content, struct object_listing *wanted)
{
    bool is_folder = prng_one_in(prng, 2);
    unsigned number = (unsigned)prng_below(prng, 1000);
    if (is_folder)
        buffer_printf(content, "<CommonPrefixes><Prefix>p/%u/</Prefix></CommonPrefixes>", number);
    else
        buffer_printf(content, KEY("p/0/%u-1.pack"), number);
    if (is_folder != wanted->wants_folders)
        return;
    buffer_printf(&wanted->names, is_folder ? "%u" : "0/%u-1.pack", number);
    buffer_put_char(&wanted->names, '\0');
}

PROPERTY(a_listing_is_read_only_when_it_is_whole)
{
    struct object_listing wanted = {.wants_folders = prng_one_in(prng, 2)};
    struct object_listing listing = wanted;
    struct buffer content = {0};
    bool is_last = prng_one_in(prng, 2);
    for (uint64_t i = 0, count = 1 + prng_below(prng, 8), at = prng_below(prng, count); i < count;
         i++) {
        if (i == at)
            buffer_put_text(&content, is_last ? LAST_PAGE : PAGE_BEFORE("a&amp;&#43;&lt;="));
        else
            put_entry(prng, &content, &wanted);
    }
    struct buffer xml = page_of(buffer_text(&content));
    for (struct damage cut = {.intact = buffer_slice(&xml)}; damage_next_cut(&cut);)
        assert_false(s3_xml_listing(cut.bytes, SLICE("p/"), &listing));
    assert_true(s3_xml_listing(buffer_slice(&xml), SLICE("p/"), &listing));
    ASSERT_SLICE(buffer_slice(&listing.names), buffer_slice(&wanted.names));
    ASSERT_TEXT(buffer_slice(&listing.token), is_last ? "" : "a&+<=");
    free_listing(&wanted);
    free_listing(&listing);
    buffer_free(&content);
    buffer_free(&xml);
}

TEST(names_that_could_change_a_request_are_left_out)
{
    struct object_listing listing = {0};
    assert_true(read_page(LAST_PAGE KEY("p/../x") KEY("p/a/./b") KEY("p/a?b") KEY("p/a%2f")
                              KEY("p/a\r\nb") KEY("p/a&amp;b") KEY("p/") KEY("p/a.b"),
                          &listing));
    ASSERT_SLICE(buffer_slice(&listing.names), SLICE("a.b\0"));
    assert_false(read_page(LAST_PAGE KEY("other/a"), &listing));
    free_listing(&listing);
}

TEST(a_page_without_a_usable_new_token_is_refused_and_can_be_asked_for_again)
{
    const char *const pages[] = {PAGE_BEFORE("t"), PAGE_BEFORE(""), PAGE_BEFORE("u&what;"), ""};
    struct object_listing listing = {0};
    assert_true(read_page(PAGE_BEFORE("t"), &listing));
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        assert_false(read_page(pages[i], &listing));
        ASSERT_TEXT(buffer_slice(&listing.token), "t");
    }
    assert_true(read_page(LAST_PAGE, &listing));
    assert_int_equal(listing.token.size, 0);
    free_listing(&listing);
}

TEST(an_error_code_is_a_word_or_nothing)
{
    ASSERT_TEXT(s3_xml_error_code(SLICE("<Error><Code>NoSuchKey</Code></Error>")), "NoSuchKey");
    ASSERT_TEXT(s3_xml_error_code(SLICE("<Error><Code>No\nSuchKey</Code></Error>")), "");
    ASSERT_TEXT(s3_xml_error_code(SLICE("<Error><Code>NoSuch")), "");
    ASSERT_TEXT(s3_xml_error_code((struct slice){0}), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PROPERTY_TEST(a_listing_is_read_only_when_it_is_whole, 100),
        cmocka_unit_test(names_that_could_change_a_request_are_left_out),
        cmocka_unit_test(a_page_without_a_usable_new_token_is_refused_and_can_be_asked_for_again),
        cmocka_unit_test(an_error_code_is_a_word_or_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
