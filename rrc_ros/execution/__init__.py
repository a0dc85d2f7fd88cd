"""All that moves the arm. It knows nothing of learning."""
