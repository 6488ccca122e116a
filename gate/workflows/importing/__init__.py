"""Turn the files of other tools into gate.yml, prompts and cases."""
