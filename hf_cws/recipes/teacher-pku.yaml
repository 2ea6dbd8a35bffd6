extends: teacher
summary: The teacher's second stage. LCMC splits rare words that the PKU standard keeps whole, and this undoes that habit.
model: {encoder: ./runs/teacher}
train:
  - {id: pd-train, max_characters: 150000}
  - {id: pd-february, max_characters: 330000}
trainer: {learning_rate: 6.0e-5}
