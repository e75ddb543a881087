"""What is derived from what stands: training labels, exports, the audit, progress and agreement."""
