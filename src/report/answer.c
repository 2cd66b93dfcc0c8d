#include "report/answer.h"

#include "base/memory.h"
#include "base/minmax.h"
#include "report/table_sheet.h"

enum { MESSAGES_PER_MOMENT = 8, ROWS_ABOVE_ANOTHER_TABLE = 12, ROWS_BESIDE_ANOTHER_SIDE = 6 };

#define NAME_THEN_NUMBERS                                                                          \
    { false, true, true, true, true, true }

static const TableDesign channel_design = {
    {{"from", "Channel", "to"},
     {"flight_time"},
     {"bytes"},
     {"messages"},
     {"busy_time", "Busy"},
     {"peak", "Peak"}},
    {{0.25, 0.17, 0.15, 0.17, 0.17, 0.09}, NAME_THEN_NUMBERS}};
static const TableDesign pair_design = {
    {{"from", "Pair", "to"}, {"bytes"}, {"messages"}, {"hops"}, {"mean_flight"}},
    {{0.26, 0.18, 0.20, 0.13, 0.23}, NAME_THEN_NUMBERS}};
static const TableDesign node_design = {{{"node"},
                                         {"wait_time", "Waiting"},
                                         {"waiting", "Of run"},
                                         {"compute_time", "Computing"},
                                         {"sent_bytes"},
                                         {"received_bytes"}},
                                        {{0.12, 0.17, 0.14, 0.21, 0.18, 0.18}, NAME_THEN_NUMBERS}};
static const TableDesign dimension_design = {
    {{"dimension"},
     {"flight_time"},
     {"bytes"},
     {"channels", "Channels"},
     {"load"},
     {"peak", "Peak"}},
    {{0.19, 0.19, 0.18, 0.18, 0.14, 0.12}, NAME_THEN_NUMBERS}};
static const TableDesign moment_design = {
    {{"from", "Channel", "to"}, {"time"}, {"in_flight"}, {"bytes"}, {"lasts"}},
    {{0.26, 0.18, 0.18, 0.19, 0.19}, NAME_THEN_NUMBERS}};
static const TableDesign message_design = {
    {{"source", "Message", "destination"},
     {"region"},
     {"tag"},
     {"bytes"},
     {"send"},
     {"flight_time", "Flight"}},
    {{0.20, 0.24, 0.08, 0.16, 0.16, 0.16}, {false, false, true, true, true, true}}};
static const TableDesign region_design = {
    {{"region"}, {"calls"}, {"inclusive"}, {"exclusive"}, {"share"}},
    {{0.38, 0.13, 0.18, 0.18, 0.13}, NAME_THEN_NUMBERS}};
static const TableDesign region_traffic_design = {
    {{"region"}, {"wait_time"}, {"messages"}, {"bytes"}},
    {{0.44, 0.18, 0.20, 0.18}, NAME_THEN_NUMBERS}};
static const TableDesign site_design = {{{"call"}, {"file", "Where"}, {"line"}, {"time"}},
                                        {{0.26, 0.46, 0.10, 0.18}, {false, false, true, true}}};
static const TableDesign kind_design = {{{"kind"}, {"waits"}, {"time"}, {"share"}},
                                        {{0.50, 0.20, 0.17, 0.13}, NAME_THEN_NUMBERS}};
static const TableDesign cause_design = {
    {{"rank"}, {"region"}, {"kind"}, {"time"}, {"share"}},
    {{0.11, 0.30, 0.29, 0.17, 0.13}, {false, false, false, true, true}}};
static const TableDesign part_design = {{{"part"}, {"time"}, {"share"}},
                                        {{0.66, 0.19, 0.15}, NAME_THEN_NUMBERS}};
static const TableDesign path_node_design = {{{"rank"}, {"time"}, {"share"}},
                                             {{0.66, 0.19, 0.15}, NAME_THEN_NUMBERS}};
static const TableDesign path_region_design = {{{"region"}, {"time"}, {"share"}},
                                               {{0.66, 0.19, 0.15}, NAME_THEN_NUMBERS}};
static const TableDesign missing_design = {{{"kind"}, {"calls"}, {"share"}, {"bytes"}},
                                           {{0.44, 0.18, 0.20, 0.18}, NAME_THEN_NUMBERS}};
static const TableDesign blocked_design = {
    {{"rank"}, {"region"}, {"waits_for"}, {"which"}, {"since"}, {"cycle"}},
    {{0.10, 0.21, 0.16, 0.29, 0.14, 0.10}, {false, false, false, false, true, true}}};

/* With switches, cells hold names and need more room. */
static const TableDesign named_channel_design = {
    {{"from", "Channel", "to"},
     {"flight_time", "Flight"},
     {"bytes"},
     {"busy_time", "Busy"},
     {"utilization", "Full"}},
    {{0.37, 0.17, 0.17, 0.17, 0.12}, NAME_THEN_NUMBERS}};
static const TableDesign named_pair_design = {
    {{"from", "Hosts", "to"}, {"bytes"}, {"messages"}, {"mean_flight"}},
    {{0.42, 0.17, 0.19, 0.22}, NAME_THEN_NUMBERS}};
static const TableDesign named_node_design = {{{"node", "Host"},
                                               {"wait_time", "Waiting"},
                                               {"waiting", "Of run"},
                                               {"compute_time", "Computing"}},
                                              {{0.42, 0.19, 0.16, 0.23}, NAME_THEN_NUMBERS}};
static const TableDesign named_moment_design = {
    {{"from", "Channel", "to"}, {"time"}, {"in_flight"}, {"lasts"}},
    {{0.46, 0.18, 0.18, 0.18}, NAME_THEN_NUMBERS}};
static const TableDesign named_message_design = {
    {{"source", "Hosts", "destination"},
     {"source_rank", "Ranks", "destination_rank"},
     {"bytes"},
     {"flight_time", "Flight"}},
    {{0.42, 0.24, 0.17, 0.17}, {false, false, true, true}}};
static const TableDesign named_cause_design = {
    {{"rank"}, {"node", "Host"}, {"region"}, {"kind"}, {"time"}, {"share"}},
    {{0.10, 0.17, 0.22, 0.23, 0.16, 0.12}, {false, false, false, false, true, true}}};
static const TableDesign named_path_node_design = {
    {{"rank"}, {"node", "Host"}, {"time"}, {"share"}},
    {{0.16, 0.50, 0.19, 0.15}, {false, false, true, true}}};
static const TableDesign rank_design = {{{"node"},
                                         {"rank"},
                                         {"wait_time", "Waiting"},
                                         {"waiting", "Of run"},
                                         {"compute_time", "Computing"}},
                                        {{0.29, 0.13, 0.19, 0.16, 0.23}, NAME_THEN_NUMBERS}};
static const TableDesign level_design = {
    {{"level_name"}, {"direction"}, {"channels"}, {"bytes"}, {"utilization", "Full"}},
    {{0.32, 0.15, 0.19, 0.19, 0.15}, {false, false, true, true, true}}};
static const TableDesign hottest_design = {{{"hottest_from", "Hottest of each", "hottest_to"},
                                            {"hottest_bytes", "Bytes"},
                                            {"hottest_busy"},
                                            {"hottest_utilization", "Full"}},
                                           {{0.51, 0.19, 0.15, 0.15}, NAME_THEN_NUMBERS}};
static const TableDesign host_design = {
    {{"node"}, {"ranks"}, {"out_bytes"}, {"in_bytes"}, {"within", "Within"}},
    {{0.33, 0.14, 0.19, 0.19, 0.15}, NAME_THEN_NUMBERS}};

/* The design that suits the cache's network. */
static const TableDesign *suited(const AnalysisCache *cache, const TableDesign *design) {
    static const TableDesign *const named[][2] = {
        {&channel_design, &named_channel_design},     {&pair_design, &named_pair_design},
        {&node_design, &named_node_design},           {&moment_design, &named_moment_design},
        {&message_design, &named_message_design},     {&cause_design, &named_cause_design},
        {&path_node_design, &named_path_node_design},
    };
    for (size_t i = 0; cache->has_switches && i < COUNT_OF(named); i++)
        if (named[i][0] == design)
            return named[i][1];
    return design;
}

/* The only table of an answer, whose title is the panel's. */
static void add_whole(Sheet *sheet, const Table *table, const TableDesign *design,
                      const char *bar_key, const char *if_empty) {
    if (table->row_count == 0) {
        sheet_add(sheet, ROW_PLAIN, NULL, "%s", if_empty);
        return;
    }
    if (table->layout->note[0])
        sheet_add(sheet, ROW_FAINT, NULL, "%s", table->layout->note);
    table_sheet(sheet, table, design, bar_key);
}

/* One of several tables. An empty one is left out. */
static void add_section(Sheet *sheet, const Table *table, const TableDesign *design,
                        const char *bar_key) {
    if (table->row_count == 0)
        return;
    sheet_add(sheet, ROW_SECTION, NULL, "%s", table->layout->title);
    add_whole(sheet, table, design, bar_key, "");
}

/* Returns a view of the table's first rows, so that the tables below it stay close. */
static Table head_of(const Sheet *sheet, const Table *table) {
    Table head = *table;
    head.row_count =
        table_limit(&head, table->row_count, sheet_limit(sheet, ROWS_ABOVE_ANOTHER_TABLE));
    return head;
}

static void add_span(Sheet *sheet, const RunSpan *span) {
    char text[RUN_SPAN_TEXT_SIZE];
    run_span_describe(span, text);
    if (text[0])
        sheet_add(sheet, ROW_FAINT, NULL, "%s", text);
}

static const Table *ranking(const AnalysisCache *cache, size_t table) {
    return &cache->tops[BY_FLIGHT_TIME].tables[table];
}

static void add_first_row(Sheet *sheet, const char *title, const Table *table,
                          const TableDesign *design) {
    if (table->row_count == 0)
        return;
    sheet_add(sheet, ROW_SECTION, NULL, "%s", title);
    table_sheet_titles(sheet, table, design);
    table_sheet_row(sheet, table, 0, design);
}

static void fill_findings(const AnalysisCache *cache, Sheet *sheet) {
    for (size_t i = 0; i < cache->finding_count; i++) {
        const ReportFinding *finding = &cache->findings[i];
        sheet_add(sheet, finding->is_trouble ? ROW_ALARM : ROW_SECTION, NULL, "%s", finding->lead);
        if (finding->text[0])
            sheet_add(sheet, ROW_PLAIN, NULL, "%s", finding->text);
    }
    add_first_row(sheet, "The worst moment", ranking(cache, TOP_MOMENTS),
                  suited(cache, &moment_design));
    add_first_row(sheet, "The main cause of waiting", &cache->waits.tables[WAITS_CAUSES],
                  suited(cache, &cause_design));
    sheet_add(sheet, ROW_SECTION, NULL, "Totals");
    table_sheet_record(sheet, ranking(cache, TOP_TOTALS));
    add_section(sheet, ranking(cache, TOP_MISSING), &missing_design, NULL);
}

static const char no_traffic[] = "No message crosses a channel.";
static const char no_path[] = "The path takes no time.";
static const char none_blocked[] = "No rank is left blocked.";

static void add_messages(const AnalysisCache *cache, size_t moment, Sheet *sheet) {
    const Table *moments = ranking(cache, TOP_MOMENTS);
    const Table *messages = ranking(cache, TOP_MESSAGES);
    ShortText time, from, to;
    sheet_add(sheet, ROW_SECTION, NULL, "At %s on channel %s → %s",
              datum_brief(table_get(moments, moment, "time"), &time),
              datum_brief(table_get(moments, moment, "from"), &from),
              datum_brief(table_get(moments, moment, "to"), &to));
    table_sheet_titles(sheet, messages, suited(cache, &message_design));
    int64_t number = table_get(moments, moment, "moment").whole, shown = 0;
    for (size_t row = 0;
         row < messages->row_count && (size_t)shown < sheet_limit(sheet, MESSAGES_PER_MOMENT);
         row++) {
        if (table_get(messages, row, "moment").whole == number) {
            table_sheet_row(sheet, messages, row, suited(cache, &message_design));
            shown++;
        }
    }
    sheet_add_more(sheet, (uint64_t)table_get(moments, moment, "in_flight").whole, (uint64_t)shown);
}

static void fill_moments(const AnalysisCache *cache, Sheet *sheet) {
    for (size_t moment = 0; moment < ranking(cache, TOP_MOMENTS)->row_count; moment++)
        add_messages(cache, moment, sheet);
}

static void fill_ranks(const AnalysisCache *cache, Sheet *sheet) {
    add_section(sheet, ranking(cache, TOP_RANKS), &rank_design, "wait_time");
}

static void fill_load(const AnalysisCache *cache, Sheet *sheet) {
    if (!cache->has_switches) {
        add_whole(sheet, ranking(cache, TOP_DIMENSIONS), &dimension_design, "flight_time",
                  no_traffic);
        return;
    }
    add_section(sheet, ranking(cache, TOP_LEVELS), &level_design, "utilization");
    table_sheet(sheet, ranking(cache, TOP_LEVELS), &hottest_design, "hottest_utilization");
    add_section(sheet, ranking(cache, TOP_HOSTS), &host_design, "out_bytes");
}

static void fill_profile(const AnalysisCache *cache, Sheet *sheet) {
    for (size_t i = 0; i < PROFILE_SITES; i++) {
        const Table *table = &cache->profile.tables[i];
        add_section(sheet, table, &region_design, "exclusive");
        if (table->row_count > 0)
            table_sheet(sheet, table, &region_traffic_design, "wait_time");
    }
    add_section(sheet, &cache->profile.tables[PROFILE_SITES], &site_design, "time");
    if (cache->profile.tables[PROFILE_REGIONS].row_count > 0)
        add_span(sheet, &cache->profile.span);
}

static void fill_waits(const AnalysisCache *cache, Sheet *sheet) {
    add_section(sheet, &cache->waits.tables[WAITS_KINDS], &kind_design, "time");
    add_section(sheet, &cache->waits.tables[WAITS_CAUSES], suited(cache, &cause_design), "time");
    if (cache->waits.totals.blocked_time > 0)
        add_span(sheet, &cache->waits.span);
}

static void fill_path(const AnalysisCache *cache, Sheet *sheet) {
    const Table *tables = cache->waits.tables;
    Table regions = head_of(sheet, &tables[WAITS_PATH_REGIONS]);
    add_whole(sheet, &tables[WAITS_PATH], &part_design, "time", no_path);
    add_section(sheet, &regions, &path_region_design, "time");
    add_section(sheet, &tables[WAITS_PATH_NODES], suited(cache, &path_node_design), "time");
    add_span(sheet, &cache->waits.span);
}

static void fill_blocked(const AnalysisCache *cache, Sheet *sheet) {
    const WaitTotals *totals = &cache->waits.totals;
    if (totals->blocked_ranks > 0)
        sheet_add(sheet, ROW_ALARM, NULL, "The trace ends with %s rank%s blocked, %s in a cycle.",
                  number_grouped(totals->blocked_ranks).text, number_plural(totals->blocked_ranks),
                  totals->cycle_ranks > 0 ? number_grouped(totals->cycle_ranks).text : "none");
    add_whole(sheet, &cache->waits.tables[WAITS_BLOCKED], &blocked_design, NULL, none_blocked);
}

/* An answer shows one table of the rankings if it has a `design`, and then whatever `fill` adds. */
typedef struct {
    const char *name, *title;
    void (*fill)(const AnalysisCache *cache, Sheet *sheet); /* may be NULL */
    AnalysisId analysis;                                    /* 0 is the ranking by flight time */
    const char *if_empty;                                   /* shown if the answer has no rows */
    size_t table;
    const TableDesign *design;
    const char *bar_key;
} AnswerKind;

static const AnswerKind answers[ANSWER_COUNT] = {
    [ANSWER_FINDINGS] = {"findings", "Findings", fill_findings, ANALYSIS_FINDINGS},
    [ANSWER_CHANNELS] = {"channels", "Hottest channels", .if_empty = no_traffic, TOP_CHANNELS,
                         &channel_design},
    [ANSWER_PAIRS] = {"pairs", "Pairs that talk most", .if_empty = no_traffic, TOP_PAIRS,
                      &pair_design, "bytes"},
    [ANSWER_NODES] = {"nodes", "Nodes that wait longest", fill_ranks,
                      .if_empty = "No node has a rank.", TOP_NODES, &node_design, "wait_time"},
    [ANSWER_DIMENSIONS] = {"dimensions", "Load on the network", fill_load},
    [ANSWER_MOMENTS] = {"moments", "Worst moments", fill_moments,
                        .if_empty = "No channel ever has two messages in flight at once.",
                        TOP_MOMENTS, &moment_design, "in_flight"},
    [ANSWER_PROFILE] = {"profile", "Profile of regions", fill_profile, ANALYSIS_PROFILE,
                        "The trace has no regions."},
    [ANSWER_WAITS] = {"waits", "Waits and their causes", fill_waits, ANALYSIS_WAITS,
                      "The trace shows no rank waiting."},
    [ANSWER_PATH] = {"path", "Critical path", fill_path, ANALYSIS_WAITS},
    [ANSWER_BLOCKED] = {"blocked", "Blocked at the end", fill_blocked, ANALYSIS_WAITS},
};

const char *answer_name(AnswerId id) {
    return answers[id].name;
}

const char *answer_title(AnswerId id) {
    return answers[id].title;
}

const char *answer_help(AnswerId id) {
    static const char *const helps[ANSWER_COUNT] = {
        [ANSWER_FINDINGS] = "What limits the run, in sentences, with the costliest first.",
        [ANSWER_CHANNELS] = "The channels that were used most over the whole run.",
        [ANSWER_PAIRS] = "The senders and receivers between which most bytes went.",
        [ANSWER_NODES] = "The nodes that were blocked for the longest time.",
        [ANSWER_DIMENSIONS] = "How the traffic is spread over the network's dimensions or levels.",
        [ANSWER_MOMENTS] = "When most messages were on one channel at once, and which they were.",
        [ANSWER_PROFILE] = "The time spent in each function, MPI call and named phase.",
        [ANSWER_WAITS] = "Why ranks waited, and for whom.",
        [ANSWER_PATH] = "The chain of computing and messages that sets the length of the run.",
        [ANSWER_BLOCKED] =
            "The ranks that were still waiting when the trace ended, as in a deadlock.",
    };
    return helps[id];
}

AnalysisId question_needs(Question question) {
    return question.id == ANSWER_CHANNELS ? (AnalysisId)question.order
                                          : answers[question.id].analysis;
}

void answer_fill(const AnalysisCache *cache, Question question, Sheet *sheet) {
    const AnswerKind *kind = &answers[question.id];
    size_t before = sheet->count;
    if (kind->design)
        add_whole(sheet, &cache->tops[question_needs(question)].tables[kind->table],
                  suited(cache, kind->design),
                  question.id == ANSWER_CHANNELS ? channel_order_names[question.order]
                                                 : kind->bar_key,
                  kind->if_empty);
    if (kind->fill)
        kind->fill(cache, sheet);
    if (sheet->count == before && kind->if_empty)
        sheet_add(sheet, ROW_PLAIN, NULL, "%s", kind->if_empty);
}

/* The table that says most about a question, for an answer that has room for only one. */
typedef struct {
    const Table *table;
    const TableDesign *design;
    const char *bar_key, *if_empty;
} MainTable;

static MainTable main_table(const AnalysisCache *cache, Question question) {
    const AnswerKind *kind = &answers[question.id];
    const Table *waits = cache->waits.tables;
    switch (question.id) {
    case ANSWER_CHANNELS:
        return (MainTable){&cache->tops[question.order].tables[TOP_CHANNELS], kind->design,
                           channel_order_names[question.order], no_traffic};
    case ANSWER_DIMENSIONS:
        return cache->has_switches ? (MainTable){ranking(cache, TOP_LEVELS), &level_design,
                                                 "utilization", no_traffic}
                                   : (MainTable){ranking(cache, TOP_DIMENSIONS), &dimension_design,
                                                 "flight_time", no_traffic};
    case ANSWER_PROFILE:
        return (MainTable){&cache->profile.tables[PROFILE_REGIONS], &region_design, "exclusive",
                           kind->if_empty};
    case ANSWER_WAITS:
        return (MainTable){&waits[WAITS_KINDS], &kind_design, "time", kind->if_empty};
    case ANSWER_PATH:
        return (MainTable){&waits[WAITS_PATH], &part_design, "time", no_path};
    case ANSWER_BLOCKED:
        return (MainTable){&waits[WAITS_BLOCKED], &blocked_design, NULL, none_blocked};
    default:
        return (MainTable){ranking(cache, kind->table), kind->design, kind->bar_key,
                           kind->if_empty};
    }
}

/* The bars of both sides have one scale, whose end is `most`. */
static void add_brief_table(const AnalysisCache *cache, MainTable main, double most, Sheet *sheet) {
    Table head = *main.table;
    if (head.row_count == 0) {
        sheet_add(sheet, ROW_PLAIN, NULL, "%s", main.if_empty);
        return;
    }
    head.row_count =
        table_limit(&head, head.row_count, sheet_limit(sheet, ROWS_BESIDE_ANOTHER_SIDE));
    size_t first = sheet->count;
    table_sheet(sheet, &head, suited(cache, main.design), main.bar_key);
    for (size_t i = first; most > 0 && i < sheet->count; i++)
        sheet->rows[i].bar *= table_most(&head, main.bar_key) / most;
}

static void add_leads(const AnalysisCache *cache, Sheet *sheet) {
    for (size_t i = 0; i < cache->finding_count; i++)
        if (!cache->findings[i].is_footnote)
            sheet_add(sheet, cache->findings[i].is_trouble ? ROW_WARNING : ROW_PLAIN, NULL, "%s",
                      cache->findings[i].lead);
}

void answer_fill_sides(const AnalysisCache caches[2], const char *const titles[2],
                       const SideDifferences *differences, Question question, Sheet *sheet) {
    bool both = question.sides == ASK_BOTH, findings = question.id == ANSWER_FINDINGS;
    double most = 0;
    for (size_t side = 0; both && !findings && side < 2; side++) {
        MainTable main = main_table(&caches[side], question);
        most = GREATER(most, table_most(main.table, main.bar_key));
    }
    size_t sentences = question_needs_differences(question) ? differences->count : 0;
    if (sentences > 0)
        sheet_add(sheet, ROW_SECTION, NULL, "%s", differences->sentences[0]);
    for (size_t side = 0; side < 2; side++) {
        if (!question_asks_side(question, side))
            continue;
        size_t first = sheet->count;
        sheet_add_side(sheet, side, titles[side]);
        if (!both)
            answer_fill(&caches[side], question, sheet);
        else if (findings)
            add_leads(&caches[side], sheet);
        else
            add_brief_table(&caches[side], main_table(&caches[side], question), most, sheet);
        sheet_give_side(sheet, first, side);
    }
    if (sentences > 1)
        sheet_add(sheet, ROW_TITLE, NULL, "How they differ");
    for (size_t i = 1; i < sentences; i++)
        sheet_add(sheet, ROW_PLAIN, NULL, "%s", differences->sentences[i]);
    if (both)
        sheet_add(sheet, ROW_FAINT, NULL, "Choose one side above for its whole answer.");
}
