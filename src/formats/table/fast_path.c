#include "formats/table/fast_path.h"

#include "base/hints.h"
#include "text/bytewise.h"
#include "text/digits.h"

enum { MOST_DIGITS = 18 };

static const uint64_t powers_of_ten[] = {1,      10,      100,      1000,      10000,
                                         100000, 1000000, 10000000, 100000000, 1000000000};

typedef struct {
    uint64_t numbers[FIELD_COUNT + 1]; /* valid where `present` says so */
    unsigned present;                  /* a bit for each field that is not empty */
    uint64_t word;                     /* the event column, as take_word packs it */
    Span name;
} ParsedRow;

void table_fast_init(FastPath *fast, const TableHeader *header) {
    memset(fast, 0, sizeof *fast);
    fast->separator = header->separator;
    if (!strchr(",;\t|", header->separator) || header->column_count > FAST_MOST_COLUMNS ||
        header->size_unit > 1 || table_header_has_ends(header))
        return;
    fast->column_count = header->column_count;
    memset(fast->field_of, FIELD_COUNT, sizeof fast->field_of);
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (header->column_of[field] != COLUMN_NONE)
            fast->field_of[header->column_of[field]] = (uint8_t)field;
}

/* Each of these returns the end of what it read, or NULL. The NUL after the row stops them all. */

INLINED const char *take_time(const char *start, const RecordRules *rules, uint64_t *time) {
    uint64_t value = 0;
    const char *at = start + digits_read(start, DIGITS_UNBOUNDED, &value);
    size_t whole = (size_t)(at - start), decimals = 0, scale = (size_t)rules->time_scale;
    if (*at == rules->decimal && *at) {
        start = ++at;
        uint64_t leading;
        unsigned count = bytewise_digits(at, &leading);
        value = value * powers_of_ten[count] + leading;
        at += count + digits_read(at + count, DIGITS_UNBOUNDED, &value);
        decimals = (size_t)(at - start);
    }
    if (whole == 0 || decimals > scale || whole + scale > DIGITS_IN_UINT64)
        return NULL;
    *time = value * powers_of_ten[scale - decimals];
    return *time <= NANOS_LIMIT ? at : NULL;
}

/* Up to seven lower-case letters, as one number. */
static inline const char *take_word(const char *at, uint64_t *word) {
    uint64_t bytes = bytewise_load(at);
    unsigned length = bytewise_run(bytes, 'a', 'z');
    *word = length < 8 ? bytes & ((UINT64_C(1) << 8 * length) - 1) : 0;
    return at + length;
}

static inline bool is_plain_edge(char c) {
    return c > '\'' && c < 0x7f;
}

static inline const char *take_text(const char *start, char separator, Span *text) {
    const char *at = start;
    while (*at != separator && *at)
        at++;
    *text = (Span){start, (size_t)(at - start)};
    return is_plain_edge(*start) && is_plain_edge(at[-1]) ? at : NULL;
}

/* Whether a size might go on in the next cell, as in 4,096. It ends at `at`. */
static inline bool may_be_cut(uint64_t size, const char *at) {
    return size - 1 < 999 && at[0] == ',' && bytewise_run(bytewise_load(at + 1), '0', '9') == 3;
}

static inline const char *take_cell(const char *start, unsigned field, char separator,
                                    const RecordRules *rules, ParsedRow *row) {
    const unsigned texts = 1U << FIELD_NAME | 1U << FIELD_OP | 1U << FIELD_FILE | 1U << FIELD_COUNT;
    row->present |= 1U << field;
    if (field == FIELD_TIME)
        return take_time(start, rules, &row->numbers[FIELD_TIME]);
    if (field == FIELD_EVENT)
        return take_word(start, &row->word);
    Span ignored;
    if (texts >> field & 1)
        return take_text(start, separator, field == FIELD_NAME ? &row->name : &ignored);
    uint64_t value = 0;
    const char *end = start + digits_read(start, DIGITS_UNBOUNDED, &value);
    row->numbers[field] = value;
    return end - start <= MOST_DIGITS ? end : NULL;
}

static inline uint64_t number_or(const ParsedRow *row, Field field, uint64_t absent) {
    return row->present >> field & 1 ? row->numbers[field] : absent;
}

/* The text has eight bytes, counting its padding, so the compiler makes this a constant. */
#define WORD(text) bytewise_load(text "\0\0\0\0\0\0\0")

static inline bool build_peer(const ParsedRow *row, Event *event) {
    uint64_t peer = number_or(row, FIELD_PEER, 0);
    event->peer = row->present >> FIELD_PEER & 1 ? (Rank)peer : RANK_NONE;
    return peer < NETWORK_MOST_NODES;
}

static inline void build_request(const ParsedRow *row, Event *event) {
    event->request = number_or(row, FIELD_REQUEST, 0);
    event->flags |= row->present >> FIELD_REQUEST & 1 ? EVENT_HAS_REQUEST : 0;
}

static inline bool build_message(const ParsedRow *row, Event *event) {
    uint64_t tag = number_or(row, FIELD_TAG, 0), comm = number_or(row, FIELD_COMM, 0);
    event->tag = (int32_t)tag;
    event->comm = (uint32_t)comm;
    build_request(row, event);
    if (tag > INT32_MAX || comm > UINT32_MAX || !build_peer(row, event))
        return false;
    if (event->kind == EVENT_POST)
        return true;
    event->bytes = number_or(row, FIELD_BYTES, 0);
    event->id = number_or(row, FIELD_ID, 0);
    event->flags |= row->present >> FIELD_ID & 1 ? EVENT_HAS_ID : 0;
    return event->peer != RANK_NONE;
}

static inline bool build_state(const ParsedRow *row, Event *event) {
    uint64_t word = 0;
    if (!row->name.length ||
        take_word(row->name.start, &word) != row->name.start + row->name.length)
        return false;
    event->activity = word == WORD("compute") ? ACTIVITY_COMPUTE
                      : word == WORD("wait")  ? ACTIVITY_WAIT
                      : word == WORD("send")  ? ACTIVITY_SEND
                                              : ACTIVITY_NONE;
    if (event->activity == ACTIVITY_SEND)
        return !(row->present & 1U << FIELD_BYTES);
    return event->activity == ACTIVITY_WAIT ? build_peer(row, event)
                                            : event->activity != ACTIVITY_NONE;
}

static inline EventKind kind_of(uint64_t word) {
    return word == WORD("state")    ? EVENT_STATE
           : word == WORD("send")   ? EVENT_SEND
           : word == WORD("recv")   ? EVENT_RECV
           : word == WORD("arrive") ? EVENT_ARRIVE
           : word == WORD("enter")  ? EVENT_ENTER
           : word == WORD("leave")  ? EVENT_LEAVE
           : word == WORD("post")   ? EVENT_POST
           : word == WORD("sent")   ? EVENT_SENT
           : word == WORD("mark")   ? EVENT_MARK
                                    : EVENT_KIND_COUNT;
}

static inline bool build_event(const ParsedRow *row, Rank file_rank, Event *event, Span *name) {
    const unsigned needed = 1U << FIELD_TIME, refused = 1U << FIELD_FILE | 1U << FIELD_LINE;
    uint64_t rank = number_or(row, FIELD_NODE, (uint64_t)file_rank);
    if ((row->present & (needed | refused)) != needed || rank >= NETWORK_MOST_NODES)
        return false;
    EventKind kind = kind_of(row->word);
    *event = (Event){.time = (Nanos)row->numbers[FIELD_TIME],
                     .rank = (Rank)rank,
                     .peer = RANK_NONE,
                     .kind = kind & 0xfU};
    name->length = 0;
    if (kind == EVENT_STATE)
        return build_state(row, event);
    if (kind <= EVENT_POST)
        return build_message(row, event);
    if (kind == EVENT_SENT)
        build_request(row, event);
    else
        *name = row->name;
    return kind != EVENT_KIND_COUNT;
}

/* Returns how many cells the row has, having filled in `event` but for its name, whose text is
 * `name`, and its thread, whose id is `thread`; or 0 if the row is not plain. */
static size_t read_row(const FastPath *fast, const RecordRules *rules, Span text, Event *event,
                       Span *name, uint64_t *thread) {
    const char *at = text.start, *end = at + text.length, separator = fast->separator;
    ParsedRow row;
    row.present = 0;
    row.word = 0;
    row.name = (Span){at, 0};
    for (size_t column = 0; column < fast->column_count; column++, at++) {
        if (*at == separator)
            continue;
        if (at < end && !(at = take_cell(at, fast->field_of[column], separator, rules, &row)))
            return 0;
        if (*at != separator) {
            *thread = number_or(&row, FIELD_THREAD, 0);
            return at == end && build_event(&row, rules->file_rank, event, name) ? column + 1 : 0;
        }
        if (fast->field_of[column] == FIELD_BYTES && !fast->trusts_sizes &&
            may_be_cut(row.numbers[FIELD_BYTES], at))
            return 0;
    }
    return 0;
}

/* Returns the cache slot for a row that starts with its time, or NULL. If the slot held a row with
 * another tail, it is emptied. */
static inline CachedRow *find_cached_row(FastPath *fast, const RecordRules *rules, Span text) {
    uint64_t time;
    const char *at = fast->field_of[0] == FIELD_TIME ? take_time(text.start, rules, &time) : NULL;
    if (!at || *at != fast->separator)
        return NULL;
    size_t length = text.length - (size_t)(at - text.start), count = length / 8 + 1;
    if (count > FAST_TAIL_WORDS)
        return NULL;
    uint64_t last = bytewise_load(at + length / 8 * 8) & ((UINT64_C(1) << length % 8 * 8) - 1);
    uint64_t hash = last;
    for (size_t i = 0; i + 1 < count; i++)
        hash = hash * UINT64_C(0xbf58476d1ce4e5b9) + bytewise_load(at + 8 * i);
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    CachedRow *row = &fast->rows[hash >> (64 - FAST_CACHE_BITS)];
    uint64_t change = (row->length ^ length) | (uint32_t)(row->file_rank ^ rules->file_rank);
    for (size_t i = 0; i < count; i++) {
        uint64_t word = i + 1 < count ? bytewise_load(at + 8 * i) : last;
        change |= row->tail[i] ^ word;
        row->tail[i] = word;
    }
    if (change) {
        row->length = length;
        row->file_rank = rules->file_rank;
        row->cell_count = 0;
    }
    row->event.time = (Nanos)time;
    return row;
}

bool table_fast_read(FastPath *fast, const RecordRules *rules, const Line *line, size_t *cell_count,
                     Error *error) {
    CachedRow own, *row = fast->column_count > 0 ? find_cached_row(fast, rules, line->text) : NULL;
    if (!row || row->cell_count == 0) {
        Span name;
        uint64_t thread = 0;
        row = row ? row : &own;
        row->cell_count = (uint32_t)read_row(fast, rules, line->text, &row->event, &name, &thread);
        if (row->cell_count > 0 && name.length &&
            !reader_intern(rules->reader, name, &row->event.name, error))
            return false;
        if (row->cell_count > 0 && thread &&
            !reader_thread_number(rules->reader, row->event.rank, thread, line->number,
                                  &row->event.thread, error))
            return false;
    }
    *cell_count = row->cell_count;
    return row->cell_count == 0 ||
           reader_add_event(rules->reader, &row->event, line->number, error);
}
