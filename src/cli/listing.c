#include "cli/listing.h"

#include "base/memory.h"
#include "base/storage/output.h"
#include "cli/terminal.h"
#include "flight/times.h"
#include "text/csv.h"

#include <stdlib.h>
#include <string.h>

static bool flush(TraceListing *listing, Error *error) {
    terminal_clear_progress_for(listing->stream);
    fwrite(listing->buffer, 1, (size_t)(listing->at - listing->buffer), listing->stream);
    listing->at = listing->buffer;
    return !ferror(listing->stream) || FAIL_SYSTEM(error, listing->stream_name, "write");
}

bool listing_make_room(TraceListing *listing, Error *error) {
    return listing->at < listing->buffer + LISTING_BUFFER || flush(listing, error);
}

static bool encode_name(TraceListing *listing, NameId name, Error *error) {
    size_t size;
    FILE *stream = open_memstream(&listing->encoded[name], &size);
    if (stream)
        csv_write_text(stream, names_text(listing->info->names, name));
    return (stream && fclose(stream) == 0) || FAIL(error, "out of memory for a name");
}

bool listing_name(TraceListing *listing, NameId name, Error *error) {
    if (!listing->encoded[name] && !encode_name(listing, name, error))
        return false;
    const char *text = listing->encoded[name];
    if (strlen(text) < (size_t)(listing->buffer + sizeof listing->buffer - listing->at)) {
        listing_text(listing, text);
        return listing_make_room(listing, error);
    }
    if (!flush(listing, error))
        return false;
    fputs(text, listing->stream);
    return true;
}

static bool write_to(TraceListing *listing, const char *path,
                     bool (*write)(TraceListing *, Error *), Error *error) {
    Output *output = path ? output_open(path, error) : NULL;
    if (path && !output)
        return false;
    listing->stream = output ? output_stream(output) : stdout;
    listing->stream_name = output ? path : "standard output";
    if (write(listing, error) && flush(listing, error))
        return !output || output_commit(output, error);
    output_discard(output);
    return false;
}

bool listing_run(const Invocation *invocation, const char *path,
                 bool (*write)(TraceListing *listing, Error *error), Error *error) {
    Trace *trace = command_open_trace(invocation, error);
    if (!trace)
        return false;
    if (path && strcmp(path, "-") == 0)
        path = NULL;
    TraceListing listing = {trace, trace_info(trace), .progress = invocation->progress};
    listing.at = listing.buffer;
    uint32_t names = names_count(listing.info->names);
    listing.encoded = memory_new(names, sizeof *listing.encoded, error);
    bool ok = listing.encoded &&
              model_build_with_flights(&invocation->settings.model, trace, invocation->progress,
                                       &listing.model, error) &&
              write_to(&listing, path, write, error);
    for (NameId name = 0; listing.encoded && name < names; name++)
        free(listing.encoded[name]);
    free(listing.encoded);
    model_free(&listing.model);
    trace_close(trace);
    return ok;
}
