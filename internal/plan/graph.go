package plan

import "fmt"

// sortTopologically returns steps with each one after its dependencies, and otherwise in
// their order. It returns an error for a duplicate key, an unknown dependency or a cycle.
func sortTopologically(steps []*Step, cleanup []CleanupStep) ([]*Step, error) {
	indexes := make(map[StepKey]int, len(steps))
	for index, step := range steps {
		if _, isDuplicate := indexes[step.Key()]; isDuplicate {
			return nil, fmt.Errorf("the plan has the step %v twice", step.Key())
		}
		indexes[step.Key()] = index
	}
	for _, step := range cleanup {
		if _, exists := indexes[step.Trigger]; !exists && step.Trigger != (StepKey{}) {
			return nil, fmt.Errorf("the cleanup step %v has the unknown trigger %v", step.Key(), step.Trigger)
		}
	}
	sorted := make([]*Step, 0, len(steps))
	entered, finished := make([]bool, len(steps)), make([]bool, len(steps))
	var visit func(index int) error
	visit = func(index int) error {
		step := steps[index]
		switch {
		case finished[index]:
			return nil
		case entered[index]:
			return fmt.Errorf("the step %v is in a dependency cycle", step.Key())
		}
		entered[index] = true
		for _, key := range step.DependsOn {
			dependency, exists := indexes[key]
			if !exists {
				return fmt.Errorf("the step %v has the unknown dependency %v", step.Key(), key)
			}
			if err := visit(dependency); err != nil {
				return err
			}
		}
		finished[index] = true
		sorted = append(sorted, step)
		return nil
	}
	for index := range steps {
		if err := visit(index); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}
