/* The tables that describe a trace, and the model that is resolved against them. */
#include "support/support.h"

#include "model/model.h"
#include "trace/collective.h"

static int set_up(void **state) {
    static TraceInfo info;
    Error error;
    assert_ok(trace_info_init(&info, &error), error);
    info.rank_count = 6;
    info.duration = 1000;
    *state = &info;
    return 0;
}

static int tear_down(void **state) {
    trace_info_free(*state);
    return 0;
}

static NameId interned(Names *names, const char *text) {
    Error error;
    NameId id;
    assert_ok(names_intern(names, span_of(text), &id, &error), error);
    return id;
}

static void names_are_stored_once_and_clean(void **state) {
    Names *names = ((TraceInfo *)*state)->names;
    NameId cafe = interned(names, "caf\xe9\tbar");
    const char *text = names_text(names, cafe);
    for (uint32_t i = 0; i < 2000; i++)
        assert_int_equal(interned(names, test_format("name %u", i % 1000)), 2 + i % 1000);
    assert_string_equal(text, "caf\\xE9 bar");
    assert_int_equal(interned(names, "caf\\xE9 bar"), cafe);
    assert_int_equal(interned(names, ""), NAME_NONE);
    assert_int_equal(names_find(names, span_of("name")), NAME_NONE);
    assert_int_equal(names_count(names), 1002);
    assert_string_equal(names_text(names, 1002), "");
}

static void communicators_are_found_and_replaced(void **state) {
    Error error;
    const Rank members[] = {4, 2, 0};
    const uint32_t ids[] = {7, 1, 9, 7};
    for (uint32_t i = 0; i < COUNT_OF(ids); i++)
        assert_ok(trace_info_set_comm(*state, ids[i], members, i, &error), error);
    assert_int_equal(trace_info_comm(*state, 7)->size, 3);
    assert_int_equal(trace_info_comm(*state, 9)->members[1], 2);
    assert_int_equal(trace_info_comm(*state, 1)->size, 1);
    assert_null(trace_info_comm(*state, 8));
}

static void a_finding_is_one_line(void **state) {
    Health *health = &((TraceInfo *)*state)->health;
    Error error;
    assert_ok(health_add(health, FINDING_NOTE, &error, "%d in %s", 2, "a\nb"), error);
    assert_ok(health_add(health, FINDING_WARNING, &error, "odd"), error);
    assert_string_equal(health->findings[0].text, "2 in a b");
    assert_int_equal(health_warning_count(health), 1);
}

static void collectives_are_told_by_name(void **state) {
    (void)state;
    assert_int_equal(collective_kind(span_of("MPI_Bcast()")), COLLECTIVE_BROADCAST);
    assert_int_equal(collective_kind(span_of("PMPI_Gatherv")), COLLECTIVE_GATHER);
    assert_int_equal(collective_kind(span_of("mpi_reduce_scatter_")), COLLECTIVE_REDUCE_SCATTER);
    assert_int_equal(collective_kind(span_of("MPI_Ibcast")), COLLECTIVE_UNKNOWN);
    assert_int_equal(collective_kind(span_of("MPI_Neighbor_alltoall")), COLLECTIVE_UNKNOWN);
    assert_true(collective_is_irregular(span_of("alltoallw")));
    assert_false(collective_is_irregular(span_of("alltoall")));
}

#define TEXT(literal) ((char[]){literal})

static Model built(const TraceInfo *info, ModelOptions options) {
    Error error;
    Model model;
    assert_ok(model_build(&options, info, &model, &error), error);
    return model;
}

static void options_win_over_the_trace_and_the_cube_is_an_assumption(void **state) {
    TraceInfo *info = *state;
    Model assumed = built(info, (ModelOptions){0});
    assert_true(assumed.topology_assumed);
    assert_false(assumed.cut);

    Error error;
    assert_ok(memory_replace_text(&info->topology, "mesh:3x2", &error), error);
    Model named = built(info, (ModelOptions){0});
    Model chosen = built(info, (ModelOptions){.topology = TEXT("hypercube:3")});
    assert_contains(named.placement.network->spec, "mesh:");
    assert_false(named.topology_assumed);
    assert_true(named.key != assumed.key && chosen.key == assumed.key);
    model_free(&assumed);
    model_free(&named);
    model_free(&chosen);
}

static void every_choice_changes_the_key(void **state) {
    const ModelOptions options[] = {
        {0},
        {.machine = TEXT("ipsc1")},
        {.placement = TEXT("gray")},
        {.filter = TEXT("tag == 1")},
        {.from = {TIME_ABSOLUTE, 1}},
        {.to = {TIME_ABSOLUTE, 1}},
        {.model_flights = true},
        {.model_collectives = true},
    };
    uint64_t keys[COUNT_OF(options)];
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        Model model = built(*state, options[i]);
        keys[i] = model.key;
        for (size_t other = 0; other < i; other++)
            assert_true(keys[i] != keys[other]);
        model_free(&model);
    }
}

static void a_range_holds_both_its_ends(void **state) {
    ModelOptions options = {.from = {TIME_ABSOLUTE, 100}, .to = {TIME_SHARE, 500000000}};
    Model model = built(*state, options);
    for (Nanos time = 0; time <= 1000; time++)
        assert_int_equal(model_selects(&model, &(Message){.send = time}),
                         time >= 100 && time <= 500);
    model_free(&model);

    Error error;
    options.from.value = 501;
    assert_false(model_build(&options, *state, &model, &error));
    assert_contains(error.text, "is after --to");
}

static void inferences_are_listed(void **state) {
    TraceInfo *info = *state;
    Model model = built(info, (ModelOptions){0});
    char text[80];
    info->message_count = info->arrival_count = 2;
    model_describe_inferences(&model, info, text, sizeof text);
    assert_string_equal(text, "routes inferred");
    info->arrival_count = 1;
    info->flags = TRACE_CLOCKS_REPAIRED;
    model_describe_inferences(&model, info, text, sizeof text);
    assert_string_equal(text, "routes, arrivals and clocks inferred");
    model_free(&model);
}

#define WITH_INFO(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_INFO(names_are_stored_once_and_clean),
        WITH_INFO(communicators_are_found_and_replaced),
        WITH_INFO(a_finding_is_one_line),
        WITH_INFO(collectives_are_told_by_name),
        WITH_INFO(options_win_over_the_trace_and_the_cube_is_an_assumption),
        WITH_INFO(every_choice_changes_the_key),
        WITH_INFO(a_range_holds_both_its_ends),
        WITH_INFO(inferences_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
