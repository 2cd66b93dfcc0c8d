#include "support/support.h"

#include "base/memory.h"
#include "base/random.h"
#include "formats/paje/digest.h"

#include <string.h>

/* Layouts in the usual orders, with and without more fields, and in others. */
static const char *const layouts[] = {
    "PajePushState 12,Time,Type,Container,Value",
    "PajePopState 3,Time,Type,Container",
    "PajeSetState long,Time,Type,Container,Value,Note",
    "PajePushState 4,Time,Container,Type,Value",
    "PajePushState 5,Time,Type,Container,Value,File,Line",
    "PajeStartLink 15,Time,Type,Container,Value,StartContainer,Key,Size",
    "PajeEndLink 16,Time,Type,Container,Value,EndContainer,Key",
    "PajeEndLink 6,Time,Type,Container,Value,EndContainer,Key,Tag",
};

typedef struct {
    PajeDigester digester;
    PajeSyntax syntax; /* for paje_parse alone */
    unsigned complete;
} BothWays;

static void assert_same_digest(const PajeDigest *a, const PajeDigest *b) {
    bool is_link = a->event == PAJE_START_LINK || a->event == PAJE_END_LINK;
    assert_true(a->event == b->event && a->type == b->type && a->container == b->container);
    assert_true(a->has_time == b->has_time && (!a->has_time || a->time == b->time));
    assert_true(a->has_file == b->has_file && a->has_tag == b->has_tag &&
                a->has_actors == b->has_actors);
    assert_true(a->event == PAJE_POP_STATE || a->value == b->value);
    assert_true(!is_link || (a->size == b->size && a->tag == b->tag));
}

static void digest_both_ways(BothWays *both, const char *text) {
    char padded[256];
    memset(padded, '7', sizeof padded);
    memcpy(padded, text, strlen(text) + 1);
    LineRun run = {1, 1, padded, &(LinePlace){0, (uint32_t)strlen(text)}};
    Line line = line_of_run(&run, 0);
    PajeDigest quick, expected = {0};
    PajeRecord record;
    Error error;
    paje_digest_lines(&both->digester, &run, &quick);
    if (paje_parse(&both->syntax, &line, &record, &error) == LINE_GOOD)
        paje_digest(&record, &expected);
    if (quick.is_complete != expected.is_complete)
        fail_msg("the two differ on whether '%s' is whole", text);
    if (expected.is_complete)
        assert_same_digest(&quick, &expected);
    both->complete += expected.is_complete;
}

static void define_layouts(BothWays *both) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const char *start = "%EventDef ";
        for (Span rest = span_of(layouts[i]), word; span_next_field(&rest, ',', &word); start = "%")
            digest_both_ways(both, test_format("%s%.*s", start, (int)word.length, word.start));
        digest_both_ways(both, "%EndEventDef");
    }
}

#define ANY(random, choices) (choices)[random_below(random, COUNT_OF(choices))]

static void the_fast_path_digests_lines_as_the_parser_does(void **state) {
    (void)state;
    static const char *const ids[] = {"12", "3", "long", "4", "5", "15", "16", "6", "03", "1"};
    static const char *const times[] = {
        "0.25", "0.25", "0.2", "0.251", "3e-6", "1.000000000000002", "1.000000000000007"};
    static const char *const tokens[] = {"2",       "203",       "P#1",     "a-long-name", "4096",
                                         "1_2_0_9", "7_-1_-4_2", "\"a b\"", "#",           "NA"};
    static const char *const blanks[] = {" ", " ", " ", " ", " ", " ", " ", " ", "\t", "  "};
    BothWays both = {0};
    Random random = {12};
    define_layouts(&both);
    for (int i = 0; i < 20000; i++) {
        char text[160] = "";
        text_append(text, sizeof text, "%s %s", ANY(&random, ids), ANY(&random, times));
        for (uint64_t count = random_below(&random, 8); count > 0; count--)
            text_append(text, sizeof text, "%s%s", ANY(&random, blanks), ANY(&random, tokens));
        digest_both_ways(&both, text);
    }
    assert_true(both.complete > 4000);
    paje_syntax_free(&both.digester.syntax);
    paje_syntax_free(&both.syntax);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fast_path_digests_lines_as_the_parser_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
