"""Normal forms, brief forms and signs of expressions in symbols."""
