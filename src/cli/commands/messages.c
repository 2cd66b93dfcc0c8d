/* seecube messages: a CSV row for each message. */
#include "base/memory.h"
#include "cli/listing.h"

enum { OPTION_OUTPUT };

static const Option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "write to this file, not to standard output"},
};

static bool write_row(void *context, const Message *message, Error *error) {
    TraceListing *listing = context;
    listing_rank(listing, message->source);
    listing_text(listing, ",");
    listing_rank(listing, message->destination);
    listing_text(listing, ",");
    listing_number(listing, message->tag);
    listing_text(listing, ",");
    listing_number(listing, (int64_t)message->bytes);
    listing_text(listing, ",");
    listing_seconds(listing, message->send);
    listing_text(listing, ",");
    if (message->receive != NANOS_NEVER)
        listing_seconds(listing, message->receive);
    listing_text(listing, "\n");
    return listing_make_room(listing, error);
}

static bool write_messages(TraceListing *listing, Error *error) {
    listing_text(listing, "source,destination,tag,bytes,send,receive\n");
    return selection_messages(listing->trace, &listing->model, write_row, listing,
                              listing->progress, error);
}

static bool run(Invocation *invocation, Error *error) {
    return listing_run(invocation, invocation->values[OPTION_OUTPUT], write_messages, error);
}

const Command messages_command = {
    .name = "messages",
    .arguments = "TRACE [--filter EXPRESSION] [-o FILE]",
    .summary = "List the messages as CSV, in the order of their sends.",
    .details = "The columns are source, destination, tag, bytes, send and receive. Times are in\n"
               "seconds, and receive is empty for a message that was never received.\n",
    .inputs = INPUTS_REQUIRED,
    .options = options,
    .option_count = COUNT_OF(options),
    .settings = SETTINGS_READING | SETTINGS_MODEL,
    .run = run,
};
