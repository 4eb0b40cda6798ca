# The throwaway process that evaluates config.jsonnet.
