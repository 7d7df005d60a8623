"""One answer for all the inputs of a run: tables, detections and a review page."""
