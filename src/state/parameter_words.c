#include "state/parameter_words.h"

#include "trace/event.h"

static const ParameterWords words[PARAMETER_COUNT] = {
    [PARAM_NODE_ACTIVITY] = {"activity", "Node activity", "what it is doing now",
                             "Whether the node is computing, sending or blocked. A node with "
                             "several ranks shows their commonest activity."},
    [PARAM_NODE_REGION] = {"function or region", "Code region", "innermost on each node",
                           "The function, MPI call or named phase that the node is in now."},
    [PARAM_NODE_QUEUE] = {"queue (messages)", "Messages queued", "for each node, now",
                          "Messages that were sent to the node, and that it has not yet received."},
    [PARAM_NODE_SENT] = {"sent (messages)", "Messages sent", "by each node, so far",
                         "How many messages the node has sent since the start."},
    [PARAM_NODE_RECEIVED] = {"received (messages)", "Messages received", "by each node, so far",
                             "How many messages the node has received since the start."},
    [PARAM_NODE_QUEUE_BYTES] =
        {"queue (bytes)", "Bytes queued", "for each node, now",
         "The size of the messages that were sent to the node, and that it has not yet received."},
    [PARAM_NODE_SENT_BYTES] = {"sent (bytes)", "Bytes sent", "by each node, so far",
                               "How many bytes the node has sent since the start."},
    [PARAM_NODE_RECEIVED_BYTES] = {"received (bytes)", "Bytes received", "by each node, so far",
                                   "How many bytes the node has received since the start."},
    [PARAM_NODE_COMPUTE_TIME] = {"computing (seconds)", "Time computing", "on each node, so far",
                                 "How long the node has computed since the start. Differences "
                                 "between nodes show imbalance."},
    [PARAM_NODE_WAIT_TIME] =
        {"waiting (seconds)", "Time waiting", "on each node, so far",
         "How long the node has been blocked, in waits and collectives, since the start."},
    [PARAM_NODE_SEND_RATE] = {"send rate (bytes/s)", "Node send rate", "bytes per second",
                              "How fast the node has been sending."},
    [PARAM_NODE_BUSY] = {"computing (%)", "Node computing", "share of the time",
                         "The share of the time that the node spent computing."},
    [PARAM_NODE_WAITING] =
        {"waiting (%)", "Node waiting", "share of the time",
         "The share of the time that the node was blocked, in waits and collectives."},

    [PARAM_CHANNEL_TAG] = {"message tag", "Message tag", "of the newest on each channel",
                           "The tag of the newest message in flight on the channel. It tells the "
                           "phases of a program apart."},
    [PARAM_CHANNEL_DIMENSION] = {"dimension", "Link dimension", "counted from 0",
                                 "The dimension of the network along which the link runs."},
    [PARAM_CHANNEL_MESSAGES] =
        {"in flight (messages)", "Messages in flight", "on each channel, now",
         "How many messages are on the channel at this instant. Two or more have to share it."},
    [PARAM_CHANNEL_TOTAL_MESSAGES] =
        {"carried (messages)", "Messages carried", "by each channel, so far",
         "How many messages have entered the channel since the start."},
    [PARAM_CHANNEL_LOAD] = {"load (messages)", "Channel load", "mean messages in flight",
                            "The mean number of messages on the channel. Above 1 they have to "
                            "share it, so this is the best sign of contention."},
    [PARAM_CHANNEL_BYTES] = {"in flight (bytes)", "Bytes in flight", "on each channel, now",
                             "The size of the messages that are on the channel at this instant."},
    [PARAM_CHANNEL_TOTAL_BYTES] =
        {"carried (bytes)", "Bytes carried", "by each channel, so far",
         "The size of all the messages that have entered the channel since the start."},
    [PARAM_CHANNEL_BUSY_TIME] =
        {"busy (seconds)", "Time busy", "of each channel, so far",
         "How long the channel has had at least one message on it, since the start."},
    [PARAM_CHANNEL_FLIGHT_TIME] = {"flight time (seconds)", "Flight time",
                                   "summed on each channel, so far",
                                   "The time that each message has spent on the channel, added up. "
                                   "It outgrows the busy time when messages share the channel."},
    [PARAM_CHANNEL_RATE] = {"data rate (bytes/s)", "Channel data rate", "bytes per second",
                            "How fast bytes have been moving along the channel."},
    [PARAM_CHANNEL_BUSY] =
        {"busy (%)", "Channel busy", "share of the time",
         "The share of the time in which the channel had at least one message on it."},
    [PARAM_CHANNEL_UTILIZATION] =
        {"utilization (%)", "Channel utilization", "share of the link speed",
         "The channel's data rate over the speed of its link. It can pass "
         "100% where arrivals are recorded and messages queue: each message's "
         "bytes are spread evenly over a flight that includes its wait for the channel. It also "
         "does if the link speed is set too low."},

    [PARAM_PAIR_TOTAL_MESSAGES] =
        {"sent (messages)", "Messages per pair", "sent so far",
         "How many messages one node has sent to another since the start."},
    [PARAM_PAIR_TOTAL_BYTES] = {"sent (bytes)", "Bytes per pair", "sent so far",
                                "How many bytes one node has sent to another since the start."},
    [PARAM_PAIR_RATE] = {"send rate (bytes/s)", "Send rate per pair", "bytes per second",
                         "How fast one node has been sending to another."},
};

static const struct {
    const char *label, *help;
} activities[ACTIVITY_COUNT] = {
    [ACTIVITY_NONE] = {"not running", "finished, or not yet started"},
    [ACTIVITY_COMPUTE] = {"computing", "in the program's own code"},
    [ACTIVITY_SEND] = {"sending", "in a call that sends"},
    [ACTIVITY_WAIT] = {"waiting", "blocked in a receive or wait"},
    [ACTIVITY_COLLECTIVE] = {"collective", "blocked in a collective call"},
    [ACTIVITY_IO] = {"I/O", "reading or writing a file"},
    [ACTIVITY_IDLE] = {"idle", "in set-up, or asleep"},
};

const ParameterWords *parameter_words(ParameterId id) {
    return &words[id];
}

const char *activity_label(unsigned activity) {
    return activities[activity].label;
}

const char *activity_help(unsigned activity) {
    return activities[activity].help;
}
