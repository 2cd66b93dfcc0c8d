/* Stored indexes, damaged ones, and what an index knows of the whole run. */
#include "state/scenario.h"

#include "base/minmax.h"
#include "base/random.h"
#include "export/export.h"
#include "index/comparison.h"
#include "index/index_parts.h"
#include "query/summary.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static const ScenarioSpec small_run = {31, 8, 1500, 1000000, 10, .host = true};

static Distribution distribution_of(const Index *index, ParameterId parameter) {
    Error error;
    Distribution distribution;
    assert_ok(index_distribution(index, parameter, &distribution, &error), error);
    return distribution;
}

static bool count_report(void *context, const char *stage, double fraction) {
    (void)stage;
    (void)fraction;
    ++*(atomic_int *)context;
    return true;
}

static bool refuse(void *context, const char *stage, double fraction) {
    return !count_report(context, stage, fraction);
}

static const char *merge_scenario(const char *name) {
    const char *path = test_path(name);
    assert_int_equal(SEECUBE("merge", test_path("story.csv"), "--clock", "none", "-o", path).status,
                     0);
    return path;
}

/* The caller frees it. */
static uint8_t *copy_storage(const Storage *storage) {
    Error error;
    uint8_t *copy = memory_new(storage->size, 1, &error);
    assert_ok(copy, error);
    return memcpy(copy, storage->bytes, storage->size);
}

/* It frees `bytes`. */
static void store(const char *path, uint8_t *bytes, size_t size) {
    store_index(path, bytes, size);
    free(bytes);
}

static uint64_t in_header(const Storage *storage, size_t offset) {
    return storage->size - sizeof(StorageHeader) + offset;
}

static void store_flipped(const char *path, const Storage *storage, uint64_t place) {
    uint8_t *copy = copy_storage(storage);
    copy[place] ^= 2;
    store(path, copy, storage->size);
}

/* Opens the file under the options' model. Returns whether that built an index. */
static bool reopening_builds(const char *path, ModelOptions options, uint64_t *fingerprint) {
    Error error;
    atomic_int reports = 0;
    Trace *trace = trace_open(path, &error);
    assert_ok(trace, error);
    IndexedModel *indexed =
        indexed_model_new(trace, &options, &(Progress){count_report, &reports}, &error);
    assert_ok(indexed, error);
    *fingerprint = index_fingerprint(indexed->index);
    indexed_model_free(indexed);
    trace_close(trace);
    return reports > 0;
}

static void a_stored_index_serves_only_its_model_and_version(void **state) {
    (void)state;
    SimulatedRun scenario = scenario_open(&small_run);
    const char *path = merge_scenario("stored.sct");
    uint64_t fingerprint;
    assert_false(reopening_builds(path, (ModelOptions){0}, &fingerprint));
    assert_int_equal(fingerprint, index_fingerprint(scenario.index));
    assert_true(reopening_builds(path, (ModelOptions){.model_flights = true}, &fingerprint));
    assert_int_not_equal(fingerprint, index_fingerprint(scenario.index));
    store_flipped(path, &scenario.index->storage,
                  in_header(&scenario.index->storage, offsetof(StorageHeader, version)));
    assert_true(reopening_builds(path, (ModelOptions){0}, &fingerprint));
    assert_int_equal(fingerprint, index_fingerprint(scenario.index));
    scenario_close(&scenario);
}

static void one_core_and_two_build_the_same_bytes(void **state) {
    (void)state;
    SimulatedRun scenario = scenario_open(&(ScenarioSpec){32, 4096, 20000, 1000000, 1});
    Error error;
    size_t size;
    setenv("SEECUBE_THREADS", "1", 1);
    Index *again = index_open(scenario.replay->trace, scenario.model, NULL, &error);
    unsetenv("SEECUBE_THREADS");
    assert_ok(again, error);
    const void *bytes = index_bytes(again, &size);
    assert_int_equal(size, scenario.index->storage.size);
    assert_memory_equal(bytes, scenario.index->storage.bytes, size);
    index_close(again);
    scenario_close(&scenario);
}

static void building_can_be_cancelled(void **state) {
    (void)state;
    SimulatedRun scenario = scenario_open(&small_run);
    Error error;
    atomic_int reports = 0;
    assert_null(
        index_open(scenario.replay->trace, scenario.model, &(Progress){refuse, &reports}, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    scenario_close(&scenario);
}

static bool go_on(void *context, const Flight *flight) {
    (void)context;
    return flight != NULL;
}

static bool ask_sampler(Sampler *sampler, Nanos time, Error *error) {
    Values values;
    const Flight *flights;
    const NameId *regions;
    const Pair *pairs;
    size_t count;
    bool answered = sampler_seek(sampler, time, 5000, error);
    for (ParameterId id = 0; answered && id < PARAMETER_COUNT; id++)
        answered = sampler_values(sampler, id, &values, error);
    return answered && sampler_flights(sampler, &flights, &count, error) &&
           sampler_rank_regions(sampler, 1, &regions, &count, error) &&
           sampler_pairs(sampler, &pairs, &count, error);
}

static bool ask_everything(const Index *index, Error *error) {
    Sampler *sampler = sampler_new(index, error);
    TimeRange all = index_model(index)->range;
    bool answered = sampler != NULL;
    for (Nanos time = all.to; answered && time > 0; time -= all.to / 3)
        answered = ask_sampler(sampler, time, error);
    sampler_free(sampler);
    Distribution distribution;
    for (ParameterId id = 0; answered && id < PARAMETER_COUNT; id++)
        answered = index_distribution(index, id, &distribution, error);
    Slice slices[4];
    TimelineCell cells[4 * 8];
    return answered && flights_visit(index, all, go_on, NULL, error) &&
           summary_slices(index, all, 4, slices, error) &&
           summary_timeline(index, &(TimelineRequest){all, 4, 0, 8, 8}, cells, error);
}

static bool file_answers(const char *path, Error *error) {
    Trace *trace = trace_open(path, error);
    assert_ok(trace, *error);
    IndexedModel *indexed = indexed_model_new(trace, &(ModelOptions){0}, NULL, error);
    bool answered = indexed && ask_everything(indexed->index, error);
    indexed_model_free(indexed);
    trace_close(trace);
    return answered;
}

static StorageEntry entry_of(const Storage *storage, PartSeries series, uint64_t position) {
    Error error;
    StorageEntry entry;
    assert_ok(storage_entry(storage, series, position, &entry, &error), error);
    return entry;
}

static void damage_is_reported_by_name(void **state) {
    (void)state;
    SimulatedRun scenario = scenario_open(&small_run);
    const Storage *storage = &scenario.index->storage;
    const char *path = merge_scenario("damaged.sct");
    const uint64_t places[] = {
        in_header(storage, offsetof(StorageHeader, busiest_time)),
        storage->header.tables[SERIES_BLOCKS].offset + 3 * sizeof(StorageEntry),
        entry_of(storage, SERIES_BLOCKS, 5).offset + 100,
        entry_of(storage, SERIES_CHECKPOINTS, storage_count(storage, SERIES_CHECKPOINTS) - 1)
            .offset,
        entry_of(storage, SERIES_DISTRIBUTIONS, PARAM_CHANNEL_LOAD).offset + 2,
    };
    Error error;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        store_flipped(path, storage, places[i]);
        assert_false(file_answers(path, &error));
        assert_contains(error.text, "damaged.sct: its index is damaged");
    }
    store_index(path, storage->bytes + storage->size / 2, storage->size - storage->size / 2);
    assert_false(file_answers(path, &error));
    store(path, copy_storage(storage), storage->size);
    assert_ok(file_answers(path, &error), error);
    scenario_close(&scenario);
}

/* Changes a few bytes of one part, and fixes the checksums so that only the decoders can tell. */
static void corrupt(const Storage *storage, uint8_t *copy, PartSeries series, Random *random) {
    uint64_t position = random_below(random, storage_count(storage, series));
    StorageEntry entry = entry_of(storage, series, position);
    for (int i = 0; i < 3; i++) {
        uint8_t byte = (uint8_t)random_next(random);
        copy[entry.offset + random_below(random, entry.size)] = byte;
    }
    entry.part_checksum = (uint32_t)XXH3_64bits(copy + entry.offset, entry.size);
    entry.entry_checksum =
        (uint32_t)XXH3_64bits_withSeed(&entry, offsetof(StorageEntry, entry_checksum), position);
    memcpy(copy + storage->header.tables[series].offset + position * sizeof entry, &entry,
           sizeof entry);
}

static void nonsense_with_good_checksums_is_survived(void **state) {
    (void)state;
    static const PartSeries series[] = {
        SERIES_BLOCKS,           SERIES_CHECKPOINTS,      SERIES_BLOCKS,        SERIES_CHECKPOINTS,
        SERIES_RANK_TOTALS,      SERIES_FRAMES,           SERIES_DISTRIBUTIONS, SERIES_BLOCK_BASES,
        SERIES_CHECKPOINT_BASES, SERIES_RANK_TOTALS_BASES};
    SimulatedRun scenario = scenario_open(&small_run);
    Index *index = index_in_segments(scenario.index, 2000, 1);
    const Storage *storage = &index->storage;
    size_t refused = 0, tries = 140, size;
    const char *sound = test_read(merge_scenario("sound.sct"), &size);
    Error error;
    Random random = {5};
    for (size_t i = 0; i < tries; i++) {
        const char *path = test_write_bytes("nonsense.sct", sound, size);
        uint8_t *copy = copy_storage(storage);
        corrupt(storage, copy, series[i % COUNT_OF(series)], &random);
        store(path, copy, storage->size);
        if (!file_answers(path, &error)) {
            assert_contains(error.text, "its index is damaged");
            refused++;
        }
    }
    assert_in_range(refused, 1, tries - 1);
    index_close(index);
    scenario_close(&scenario);
}

/* A second of steady 1 ms messages, with one of a nanosecond, and a burst of ten 2 ms ones across
 * the edge between two windows. */
static Replay *open_burst(void) {
    static char table[16384];
    snprintf(table, sizeof table, "time_us,node,event,peer,tag,bytes\n");
    for (int i = 0; i < 100; i++)
        text_append(table, sizeof table,
                    "%d,0,send,1,4,100\n%d,1,arrive,0,4,100\n%d,1,recv,0,4,100\n", i * 10000,
                    i * 10000 + 1000, i * 10000 + 1000);
    for (int i = 0; i < 10; i++)
        text_append(table, sizeof table,
                    "499000,2,send,3,9,5000\n501000,3,arrive,2,9,5000\n501000,3,recv,2,9,5000\n");
    text_append(table, sizeof table, "999999.999,3,send,1,2,1\n1000000,1,recv,3,2,1\n");
    return test_replay(table, NULL);
}

static double most_over(const Index *index, ParameterId parameter, Nanos window) {
    Error error;
    Distribution distribution;
    assert_ok(index_distribution_over(index, parameter, window, &distribution, &error), error);
    return distribution.most;
}

/* Two messages share a channel for 10 us of a second, whose default window is 10 ms. */
static void a_shorter_window_raises_the_peak_to_what_can_be_seen(void **state) {
    (void)state;
    const char *table = "time_us,node,event,peer,bytes\n0,0,mark,,\n"
                        "500001,0,send,1,50\n500001,0,send,1,50\n"
                        "500011,1,arrive,0,50\n500011,1,arrive,0,50\n1000000,0,mark,,\n";
    Replay *replay = test_replay_path(test_write("burst.csv", table), NULL);
    const Index *index = replay->indexed->index;
    assert_close(most_over(index, PARAM_CHANNEL_LOAD, 0), 0.002);
    assert_close(most_over(index, PARAM_CHANNEL_LOAD, 20000000), 0.002);
    assert_close(most_over(index, PARAM_CHANNEL_LOAD, 100000), 0.2);
    assert_close(most_over(index, PARAM_CHANNEL_LOAD, 1000), 2);
    assert_close(most_over(index, PARAM_CHANNEL_BUSY, 1000), 1);
    assert_close(most_over(index, PARAM_CHANNEL_RATE, 1000), 1e7);
    assert_close(most_over(index, PARAM_CHANNEL_BYTES, 1000), 100);
    replay_close(replay);
}

static void distributions_hold_the_peak_but_no_low_outlier(void **state) {
    (void)state;
    Replay *replay = open_burst();
    const Index *index = replay->indexed->index;
    Distribution load = distribution_of(index, PARAM_CHANNEL_LOAD);
    assert_int_equal(index_default_window(index), 10000000);
    assert_close(load.most, 2);
    assert_true(load.least > 0.09 && load.least <= 0.1);
    assert_close(distribution_of(index, PARAM_CHANNEL_MESSAGES).most, 10);
    assert_close(distribution_of(index, PARAM_CHANNEL_BYTES).most, 50000);
    assert_close(distribution_of(index, PARAM_NODE_QUEUE).most, 10);
    assert_close(distribution_of(index, PARAM_NODE_SEND_RATE).most, 5e6);
    assert_close(distribution_of(index, PARAM_CHANNEL_TOTAL_MESSAGES).most, 100);
    assert_close(distribution_of(index, PARAM_PAIR_RATE).most, 5e6);
    assert_close(distribution_of(index, PARAM_PAIR_TOTAL_BYTES).most, 50000);
    Distribution tags = distribution_of(index, PARAM_CHANNEL_TAG);
    assert_int_equal(tags.category_count, 3);
    assert_true(tags.categories[0] == 4 && tags.categories[1] == 9 && tags.categories[2] == 2);
    assert_in_range(index_busiest_time(index), 501000000, 509000000);
    replay_close(replay);
}

static void the_shares_of_a_distribution_add_up(void **state) {
    (void)state;
    SimulatedRun scenario = scenario_open(&small_run);
    for (ParameterId id = 0; id < PARAMETER_COUNT; id++) {
        Distribution distribution = distribution_of(scenario.index, id);
        if (parameter_get(id)->type == TYPE_CATEGORY) {
            assert_true(distribution.category_count >= 3);
            continue;
        }
        double sum = distribution.zero_share;
        for (size_t i = 0; i < DISTRIBUTION_BINS; i++)
            sum += distribution.bins[i];
        assert_true(fabs(sum - 1) < 1e-6);
        assert_true(distribution.least > 0 && distribution.least < distribution.most);
    }
    scenario_close(&scenario);
}

static void a_trace_of_one_instant_has_an_index(void **state) {
    (void)state;
    Replay *replay = test_replay("time,node,event,name\n5,0,mark,only\n", NULL);
    const Index *index = replay->indexed->index;
    Error error;
    Slice slice;
    assert_int_equal(index_default_window(index), 1);
    assert_int_equal(index_busiest_time(index), 0);
    assert_close(distribution_of(index, PARAM_CHANNEL_LOAD).most, 0);
    assert_close(distribution_of(index, PARAM_PAIR_RATE).zero_share, 1);
    assert_ok(summary_slices(index, (TimeRange){0, 0}, 1, &slice, &error), error);
    assert_close(slice.ranks[ACTIVITY_NONE], 1);
    replay_close(replay);
}

static bool refuse_the_last_third(void *context, const char *stage, double fraction) {
    return count_report(context, stage, fraction) && fraction < 2.0 / 3;
}

static void pairs_are_prepared_with_progress_and_start_again_after_a_cancel(void **state) {
    (void)state;
    static const ScenarioSpec long_run = {32, 8, 25000, 1000000, 10};
    SimulatedRun scenario = scenario_open(&long_run);
    Error error;
    atomic_int reports = 0;
    assert_false(index_can_answer(scenario.index, PARAM_PAIR_RATE));
    assert_true(index_can_answer(scenario.index, PARAM_CHANNEL_LOAD));
    assert_false(
        index_prepare_pairs(scenario.index, &(Progress){refuse_the_last_third, &reports}, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    assert_true(reports >= 5);
    assert_false(index_pairs_are_ready(scenario.index));
    assert_ok(index_prepare_pairs(scenario.index, NULL, &error), error);
    assert_true(index_pairs_are_ready(scenario.index));

    Index *fresh = index_open(scenario.replay->trace, scenario.model, NULL, &error);
    assert_ok(fresh, error);
    Distribution resumed = distribution_of(scenario.index, PARAM_PAIR_TOTAL_MESSAGES);
    Distribution expected = distribution_of(fresh, PARAM_PAIR_TOTAL_MESSAGES);
    assert_memory_equal(resumed.bins, expected.bins, sizeof expected.bins);
    index_close(fresh);
    scenario_close(&scenario);
}

/* With hardly a send in the stream, it is the blocks that take the time. */
static void preparing_pairs_reports_even_where_sends_are_rare(void **state) {
    (void)state;
    static const ScenarioSpec sparse = {33,      8,  60000,
                                        1000000, 10, .options = {"filter", "time < 20ns"}};
    SimulatedRun scenario = scenario_open(&sparse);
    Error error;
    atomic_int reports = 0;
    uint64_t blocks = storage_count(&scenario.index->storage, SERIES_BLOCKS);
    assert_true(blocks > 128);
    assert_ok(index_prepare_pairs(scenario.index, &(Progress){count_report, &reports}, &error),
              error);
    assert_true((uint64_t)reports >= 2 * blocks / 64);
    scenario_close(&scenario);
}

static void an_export_that_needs_pairs_can_be_cancelled_while_it_indexes_them(void **state) {
    (void)state;
    static const ScenarioSpec long_run = {32, 8, 25000, 1000000, 10};
    SimulatedRun scenario = scenario_open(&long_run);
    Error error;
    Settings settings;
    atomic_int reports = 0;
    assert_ok(settings_init(&settings, &error) && settings_set(&settings, "view", "matrix", &error),
              error);
    ExportRequest request = {scenario.index, "", &settings, test_path("m.png"), .frame_count = 1};
    assert_false(export_frames(&request, &(Progress){refuse_the_last_third, &reports}, &error));
    assert_int_equal(error.kind, ERROR_CANCELLED);
    assert_false(index_pairs_are_ready(scenario.index));
    settings_free(&settings);
    scenario_close(&scenario);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_index_serves_only_its_model_and_version),
        cmocka_unit_test(one_core_and_two_build_the_same_bytes),
        cmocka_unit_test(building_can_be_cancelled),
        cmocka_unit_test(pairs_are_prepared_with_progress_and_start_again_after_a_cancel),
        cmocka_unit_test(preparing_pairs_reports_even_where_sends_are_rare),
        cmocka_unit_test(an_export_that_needs_pairs_can_be_cancelled_while_it_indexes_them),
        cmocka_unit_test(damage_is_reported_by_name),
        cmocka_unit_test(nonsense_with_good_checksums_is_survived),
        cmocka_unit_test(a_shorter_window_raises_the_peak_to_what_can_be_seen),
        cmocka_unit_test(distributions_hold_the_peak_but_no_low_outlier),
        cmocka_unit_test(the_shares_of_a_distribution_add_up),
        cmocka_unit_test(a_trace_of_one_instant_has_an_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
