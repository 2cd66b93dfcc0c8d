/* Lists the sends by destination, each with the region that it was sent from. */
#include "merge/merger.h"
#include "merge/regions.h"

#include <string.h>

enum {
    MOST_PARTS = 4,     /* each needs a counter for every lane */
    DEEPEST_LEAVE = 256 /* how far down a leave looks for its region */
};

/* A run of lanes that one worker takes. */
typedef struct {
    uint32_t first, end; /* steps */
    uint32_t *places;    /* by destination: first its number of sends, then where the next goes */
    uint32_t *innermost; /* by thread: the step that entered its innermost region */
    uint32_t thread_count;
} Part;

typedef struct {
    Merger *merger;
    uint32_t *outer; /* by step that enters a region: the step that entered the one around it */
    Part parts[MOST_PARTS];
} Listing;

static bool count_sends(void *context, size_t job, size_t worker, Error *error) {
    Listing *listing = context;
    Merger *merger = listing->merger;
    const Part *part = &listing->parts[job];
    for (uint32_t at = part->first; at < part->end; at++) {
        if (!merger_tick(merger, "Listing sends", at - part->first, part->end - part->first, error))
            return false;
        if (merger->steps[at].kind != EVENT_SEND)
            continue;
        Envelope *envelope = merger_envelope(merger, at);
        if (envelope->peer == RANK_NONE) {
            envelope->peer = merger_rank(merger, merger->steps[at].lane);
            tally_add(&merger->tallies[worker][ODD_NO_DESTINATION], at);
        }
        part->places[merger_lane(merger, envelope->peer)]++;
    }
    return true;
}

/* A leave closes the innermost region of its name. Any inside that one stay open. */
static void leave_region(const Listing *listing, uint32_t at, uint32_t *innermost,
                         Tally *misnested) {
    const Merger *merger = listing->merger;
    NameId name = merger_name(merger, &merger->steps[at]);
    uint32_t *link = innermost;
    for (int depth = 0; *link != NOWHERE && depth <= DEEPEST_LEAVE; depth++) {
        if (name == NAME_NONE || merger_name(merger, &merger->steps[*link]) == name) {
            *link = listing->outer[*link];
            if (depth > 0)
                tally_add(misnested, at);
            return;
        }
        link = &listing->outer[*link];
    }
    tally_add(misnested, at);
}

static NameId sending_region(const Listing *listing, uint32_t entry) {
    const Merger *merger = listing->merger;
    if (entry == NOWHERE)
        return NAME_NONE;
    NameId name = merger_name(merger, &merger->steps[entry]);
    if (!region_is_call(names_text(merger->info.names, name)) || listing->outer[entry] == NOWHERE)
        return name;
    return merger_name(merger, &merger->steps[listing->outer[entry]]);
}

static void add_match(Merger *merger, Part *part, uint32_t at, const Extra *extra, NameId region) {
    Envelope *envelope = merger_envelope(merger, at);
    uint32_t destination = merger_lane(merger, envelope->peer);
    envelope->link = part->places[destination]++;
    merger->matches[envelope->link] = (Match){.bytes = envelope->bytes,
                                              .send = at,
                                              .ends = {NOWHERE, NOWHERE},
                                              .source = merger->steps[at].lane,
                                              .destination = destination & 0x1fffff,
                                              .tag = envelope->tag,
                                              .comm = envelope->comm,
                                              .region = region,
                                              .has_id = extra && extra->flags & EVENT_HAS_ID};
}

static void list_step(const Listing *listing, Part *part, uint32_t at, Tally *tallies) {
    const Step *step = &listing->merger->steps[at];
    if (step->kind != EVENT_SEND && step->kind != EVENT_ENTER && step->kind != EVENT_LEAVE)
        return;
    const Extra *extra = merger_extra(listing->merger, step);
    uint32_t thread = extra ? extra->thread : 0;
    while (part->thread_count <= thread)
        part->innermost[part->thread_count++] = NOWHERE;
    uint32_t *innermost = &part->innermost[thread];
    if (step->kind == EVENT_SEND) {
        add_match(listing->merger, part, at, extra, sending_region(listing, *innermost));
    } else if (step->kind == EVENT_LEAVE) {
        leave_region(listing, at, innermost, &tallies[ODD_MISNESTED]);
    } else {
        listing->outer[at] = *innermost;
        *innermost = at;
    }
}

static bool list_part(void *context, size_t job, size_t worker, Error *error) {
    const Listing *listing = context;
    Merger *merger = listing->merger;
    Part part = listing->parts[job];
    for (uint32_t at = part.first; at < part.end; part.thread_count = 0) {
        for (uint32_t end = merger->first_step[merger->steps[at].lane + 1]; at < end; at++) {
            if (!merger_tick(merger, "Listing sends", at - part.first, part.end - part.first,
                             error))
                return false;
            list_step(listing, &part, at, merger->tallies[worker]);
        }
        for (uint32_t thread = 0; thread < part.thread_count; thread++)
            for (uint32_t open = part.innermost[thread]; open != NOWHERE;
                 open = listing->outer[open])
                tally_add(&merger->tallies[worker][ODD_OPEN_REGION], open);
    }
    return true;
}

static bool reserve_matches(Listing *listing, size_t part_count, Error *error) {
    Merger *merger = listing->merger;
    for (uint32_t lane = 0; lane < merger->lane_count; lane++) {
        for (Part *part = listing->parts; part < listing->parts + part_count; part++) {
            uint32_t count = part->places[lane];
            part->places[lane] = merger->match_count;
            merger->match_count += count;
        }
        merger->first_match[lane + 1] = merger->match_count;
    }
    bool ok = scratch_resize(&merger->match_store,
                             ((size_t)merger->match_count + 1) * sizeof(Match), error);
    merger->matches = merger->match_store.bytes;
    return ok;
}

bool merger_list_sends(Merger *merger, Error *error) {
    Listing listing = {merger, merger->spare.bytes};
    size_t count = LESSER(LESSER(merger->workers, MOST_PARTS), merger->step_count / 65536 + 1);
    merger->first_match = memory_new(merger->lane_count + 1, sizeof(uint32_t), error);
    bool ok = merger->first_match != NULL;
    for (size_t i = 0; i < count && ok; i++) {
        Part *part = &listing.parts[i];
        part->first = i > 0 ? part[-1].end : 0;
        part->end = merger->step_count;
        if (i + 1 < count)
            part->end = merger->first_step[merger->steps[part->end / count * (i + 1)].lane];
        part->places = memory_new(merger->lane_count, sizeof(uint32_t), error);
        part->innermost = memory_new(UINT16_MAX + 1, sizeof(uint32_t), error);
        ok = part->places && part->innermost;
    }
    ok = ok && parallel_run(count, count, count_sends, &listing, error) &&
         reserve_matches(&listing, count, error) &&
         parallel_run(count, count, list_part, &listing, error);
    for (size_t i = 0; i < count; i++) {
        free(listing.parts[i].places);
        free(listing.parts[i].innermost);
    }
    return ok;
}
