/* A second side that is no recording, but the first side's run as it is predicted elsewhere. */
#ifndef SEECUBE_REPLAY_PREDICTED_SIDE_H
#define SEECUBE_REPLAY_PREDICTED_SIDE_H

#include "place/place.h"
#include "replay/scenario.h"

/* A link speed or a better placement means nothing unless the run is predicted. */
bool versus_is_predicted(const VersusOptions *options);

/* It owns what it points to. */
typedef struct {
    Model model; /* of the versus settings, with the placement from which a search starts */
    Baseline baseline;
    Nanos predicted;
    Trust trust;
    PlaceResult search; /* zeroed unless a better placement was asked for */
} PredictedSide;

/* Fills a zeroed side, which the caller frees also after a failure. Returns the predicted run,
 * which the caller closes. */
Trace *predicted_side_run(PredictedSide *side, const Trace *recorded, const Settings *settings,
                          const Progress *progress, Error *error);
void predicted_side_free(PredictedSide *side);

/* "replay error +2.1%", with the verdict unless that is good. */
ShortText predicted_side_error(const PredictedSide *side);

typedef struct {
    char text[TRUST_TEXT_SIZE + 512];
} PredictionText;

/* The result and how far to trust it, in sentences. */
PredictionText predicted_side_describe(const PredictedSide *side);

#endif
