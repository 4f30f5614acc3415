"""The style and the figures that studies, reports and the analysis API share."""
