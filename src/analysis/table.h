/* The result of an analysis: a titled table of typed cells, where a row may stand for an object
 * and a moment. Commands, panels and the report all show these. Nothing here knows a toolkit. */
#ifndef SEECUBE_ANALYSIS_TABLE_H
#define SEECUBE_ANALYSIS_TABLE_H

#include "query/target.h"

typedef enum {
    DATUM_NONE,     /* no value: empty in text and CSV, null in JSON */
    DATUM_TEXT,     /* text */
    DATUM_ID,       /* whole: a node, a rank, a tag or a dimension */
    DATUM_NAME,     /* whole: a vertex, which scripts too get as text: its name, or its number */
    DATUM_COUNT,    /* whole */
    DATUM_BYTES,    /* whole */
    DATUM_TIME,     /* whole, in nanoseconds: a length of time or a moment */
    DATUM_REAL,     /* real */
    DATUM_FRACTION, /* real, where 1 is 100% */
} DatumType;

/* One cell. Whole numbers may be negative, as differences are. */
typedef struct {
    DatumType type;
    union {
        const char *text; /* borrowed: static, or a name of the trace */
        int64_t whole;
        double real;
    };
    const char *name; /* borrowed from the network: what people read in place of an id, or NULL */
} Datum;

#define TEXT_DATUM(value) ((Datum){DATUM_TEXT, .text = (value)})
#define ID_DATUM(value) ((Datum){DATUM_ID, .whole = (value)})
#define COUNT_DATUM(value) ((Datum){DATUM_COUNT, .whole = (int64_t)(value)})
#define BYTES_DATUM(value) ((Datum){DATUM_BYTES, .whole = (int64_t)(value)})
#define TIME_DATUM(value) ((Datum){DATUM_TIME, .whole = (value)})
#define REAL_DATUM(value) ((Datum){DATUM_REAL, .real = (value)})
#define NO_DATUM ((Datum){DATUM_NONE})

/* The number, or the text "host" for the front end. */
Datum datum_rank(Rank rank);
Datum datum_node(const Network *network, NodeId node);

/* A node or a switch. The first is a number to scripts and a name to people; the second is a name
 * to both. */
Datum datum_vertex(const Network *network, VertexId vertex);
Datum datum_vertex_name(const Network *network, VertexId vertex);

/* These give no value for NAME_NONE, for NANOS_NEVER, and for a `whole` of 0. */
Datum datum_name(const Names *names, NameId name);
Datum datum_moment(Nanos time);
Datum datum_share(double part, double whole);

/* 0 for text and for no value. */
double datum_number(Datum datum);

/* datum_brief rounds and adds a unit. datum_exact does not round, and gives times in seconds. The
 * result is in `buffer`, or is static, or is the datum's own text. */
const char *datum_brief(Datum datum, ShortText *buffer);
const char *datum_exact(Datum datum, ShortText *buffer);

typedef struct {
    const char *key;   /* in CSV and JSON: "flight_time" */
    const char *title; /* for people: "Flight time"; NULL if only scripts get the column */
    bool is_text;      /* it is aligned left */
} TableColumn;

enum { TABLE_MOST_COLUMNS = 20 };

typedef struct {
    const char *name;  /* in JSON, and for --table: "channels" */
    const char *title; /* "Hottest channels" */
    const char *note;  /* a sentence or two on how to read it */
    const TableColumn *columns;
    size_t column_count;
    bool is_record; /* it has one row, best shown as a list of titles and values */
} TableLayout;

/* The two fields of a layout, from an array of columns, or from all but its last few. */
#define TABLE_COLUMNS(array) TABLE_COLUMNS_BUT(array, 0)
#define TABLE_COLUMNS_BUT(array, last) (array), sizeof(array) / sizeof((array)[0]) - (last)

/* What happens when the user chooses a row. */
typedef struct {
    Target target; /* what it selects, if anything */
    Nanos time;    /* where it seeks to, or NANOS_NEVER */
} RowLink;

#define NO_LINK ((RowLink){.time = NANOS_NEVER})

/* With only `layout` set, it is empty and ready. It owns its cells and links. The layout and the
 * trace and network whose names it shows must outlive it. */
typedef struct {
    const TableLayout *layout;
    size_t row_count;
    size_t omitted; /* rows left out by a limit */
    Datum *cells;   /* row by row */
    RowLink *links; /* by row */
    size_t cell_capacity, link_capacity;
    char **texts; /* those of table_keep_text */
    size_t text_count, text_capacity;
} Table;

/* Returns a copy that lasts as long as the table's rows, for a cell. NULL on failure. */
const char *table_keep_text(Table *table, const char *text, Error *error);

/* Copies one cell for each column. */
bool table_add_row(Table *table, const Datum *cells, RowLink link, Error *error);

static inline const Datum *table_row(const Table *table, size_t row) {
    return table->cells + row * table->layout->column_count;
}

/* By a column's key. No value if there is no such row or column. */
Datum table_get(const Table *table, size_t row, const char *key);

/* The greatest number under a key, for bars. 0 if none is above that, or the key is NULL. */
double table_most(const Table *table, const char *key);

/* Returns how many of `count` rows fit under `limit` (all, for 0). The rest count as omitted. */
size_t table_limit(Table *table, size_t count, size_t limit);

/* Returns whether one more row fits. If not, it counts that row as omitted. */
bool table_has_room(Table *table, size_t limit);

/* Each table keeps its layout, and can be filled again. */
void tables_free(Table *tables, size_t count);

#endif
